const { total } = require("orders");

exports.page = (prices) => `Total: ${total(prices)}`;
