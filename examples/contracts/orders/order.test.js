import assert from "node:assert/strict";
import test from "node:test";
import { order } from "./order.js";

test("adds up the prices", () => assert.equal(order("A-1", [250, 100]).total.cents, 350));
