const assert = require("node:assert/strict");
const test = require("node:test");
const { page } = require(".");

test("page", () => assert.equal(page([100]), "Total: 120"));
