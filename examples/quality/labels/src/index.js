export function price(cents) {
  if (cents === 0) {
    return "free";
  }
  return `${(cents / 100).toFixed(2)} EUR`;
}

export function weight(grams) {
  if (grams >= 1000) {
    return `${grams / 1000} kg`;
  }
  return `${grams} g`;
}
