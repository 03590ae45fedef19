import { shipping, withTax } from "prices";

export function total(items) {
  const cents = withTax(items.reduce((sum, item) => sum + item, 0));
  return cents + shipping(cents);
}
