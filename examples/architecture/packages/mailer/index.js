exports.subject = (number) => `Order ${number}`;
