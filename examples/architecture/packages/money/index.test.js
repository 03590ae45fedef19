const assert = require("node:assert/strict");
const test = require("node:test");
const { withTax } = require(".");

test("withTax", () => assert.equal(withTax(100), 120));
