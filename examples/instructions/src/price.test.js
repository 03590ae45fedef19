import assert from "node:assert/strict";
import { test } from "node:test";
import * as price from "./price.js";

test("cents become a price", () => {
  assert.equal(price.formatPrice(1250), "12.50");
});
