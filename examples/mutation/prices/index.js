export const withTax = (cents) => Math.round(cents * 1.2);

export const shipping = (cents) => (cents >= 5000 ? 0 : 490);
