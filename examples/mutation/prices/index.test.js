import assert from "node:assert/strict";
import test from "node:test";
import { withTax } from "./index.js";

test("tax is a fifth", () => assert.equal(withTax(1000), 1200));
