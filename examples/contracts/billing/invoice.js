export const heading = (order) => `${order.id} of ${order.placedAt.slice(0, 10)}`;
