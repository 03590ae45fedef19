export const label = (name) => name.trim().toUpperCase();
