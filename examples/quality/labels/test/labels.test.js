import assert from "node:assert/strict";
import test from "node:test";
import { price, weight } from "../src/index.js";

test("a price has two decimals", () => {
  assert.equal(price(450), "4.50 EUR");
  assert.equal(price(0), "free");
});

test("a light parcel is weighed in grams", () => {
  assert.equal(weight(300), "300 g");
});
