const assert = require("node:assert/strict");
const test = require("node:test");
const { total } = require(".");

test("total", () => assert.equal(total([40, 60]), 120));
