import assert from "node:assert/strict";
import test from "node:test";
import { heading } from "./invoice.js";

test("names the day", () => {
  assert.equal(heading({ id: "A-1", placedAt: "2026-01-31T12:00:00Z" }), "A-1 of 2026-01-31");
});
