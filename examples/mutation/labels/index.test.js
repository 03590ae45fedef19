import assert from "node:assert/strict";
import test from "node:test";
import { label } from "./index.js";

test("labels are in capitals", () => assert.equal(label(" tea "), "TEA"));
