const assert = require("node:assert/strict");
const test = require("node:test");
const { subject } = require(".");

test("subject", () => assert.equal(subject(7), "Order 7"));
