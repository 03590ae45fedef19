const { withTax } = require("money");

exports.total = (prices) => withTax(prices.reduce((sum, one) => sum + one, 0));
