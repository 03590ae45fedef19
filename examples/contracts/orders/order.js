export function order(id, prices) {
  const cents = prices.reduce((sum, price) => sum + price, 0);
  return { id, placedAt: "2026-01-31T12:00:00Z", total: { cents, currency: "EUR" } };
}
