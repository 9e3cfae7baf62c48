/** Markets, crypto, payments, shopping and property. */
export const money: string = `
# markets
finance, financial, 金融 财务 财经 < money, fiscal, monetary, wealth, 理财
stock, share, equity, 股票 个股 < ticker, stock market, nasdaq, nyse, dow jones, securities, aapl, tsla, nvda, msft, listed company, wall street, 股 股市 股价 港股 美股 证券 上市公司 > market, finance
quote, price, 行情 报价 < trading at, market price, share price, 股价 > stock
market, 市场 < exchange, sector, industry, 大盘 板块 行业 交易所
invest, investment, investor, investing, 投资 < portfolio, holdings, asset, allocation, returns, diversify, 持仓 投资组合 资产 收益 > finance, stock
trade, trading, 交易 < buy, sell, order, position, broker, backtest, trader, 买入 卖出 回测 下单 > market
fund, etf, 基金 < mutual fund, index fund, hedge fund, nav, 净值 > invest
bond, 债券 < treasury, yield, fixed income, 国债 > invest
option, futures, derivative, 期权 期货 < strike, calls and puts, 衍生品 > trade
commodity, 大宗商品 < gold, silver, oil, crude, precious metal, 黄金 原油 金价 > price, market
earnings, financial statement, 财报 财务报表 < income statement, balance sheet, cash flow, revenue, profit, eps, annual report, quarterly, sec filing, fundamentals, valuation, market cap, 营收 利润 市值 资产负债表 现金流 估值 年报 市盈率 > finance, company
dividend, 股息 分红 < payout > stock
technical indicator, technical analysis, 技术指标 技术分析 < rsi, macd, moving average, bollinger, candlestick, kline, ohlc, ohlcv, volatility, 均线 k线 > stock
analyst, 分析师 < price target, upgrade downgrade, consensus, 研报 > stock
economy, economic, economics, 经济 宏观 < gdp, inflation, cpi, unemployment, interest rate, recession, central bank, macro, 通胀 利率
currency, exchange rate, forex, fx, 汇率 货币 外汇 < dollar, euro, yen, pound, yuan, usd, eur, gbp, jpy, cny, rmb, rupee, peso, 美元 人民币 欧元 日元 港币 兑换 > convert
venture capital, funding, 融资 风投 < vc, ipo, startup, seed round, acquisition, crunchbase > company
index, indices, 指数 < s p 500, sp500, dow, nikkei, ftse, hang seng, vix, 上证 恒生 沪深 > market
insider, institutional, shareholder, holder, 股东 < ownership, hedge fund, 13f, 持股 机构 > stock
screener, watchlist, 选股 自选股 < gainers, losers, movers, undervalued, 涨幅 跌幅 涨停 > stock
risk, 风险 < drawdown, beta, sharpe, hedge, exposure, 回撤 > invest
volume, turnover, 成交量 成交额 < liquidity, order book, 盘口 > trade

# crypto
crypto, cryptocurrency, 加密货币 数字货币 虚拟货币 < bitcoin, btc, ethereum, eth, solana, dogecoin, coin, altcoin, stablecoin, usdt, binance, coinbase, token, 比特币 以太坊 币 代币 币安 > blockchain
blockchain, web3, on chain, onchain, 区块链 链上 < ethereum, evm, polygon, smart contract, solidity, gas fee, ledger, ens, dao, 智能合约 > crypto
wallet, 钱包 < metamask, address, balance > crypto
defi, dex, 去中心化 < swap, liquidity, staking, uniswap, tvl, yield farming, airdrop, 质押 流动性 > crypto
nft, non fungible < opensea, collectible, mint, 数字藏品 > crypto

# payments
payment, pay, 支付 付款 < charge, checkout, stripe, paypal, alipay, payout, bill, transaction, 收款 支付宝 结账
invoice, bill, 发票 账单 帐单 < receipt, billing, 收据 开票 > payment
refund, 退款 < money back, reimburse, chargeback, dispute, return, 退货 退钱 > payment
subscription, 订阅 < recurring, membership, plan, renewal, 会员 续费 > payment
balance, 余额 < how much money, funds, credit left > account
bank, banking, 银行 < checking, savings, deposit, withdrawal, wire, transfer, iban, 转账 存款
credit card, 信用卡 < debit card, cashback, rewards, credit score, 银行卡
accounting, bookkeeping, 会计 记账 < ledger, quickbooks, xero, reconcile, journal entry, 对账
budget, expense, 预算 支出 开销 < spending, saving, personal finance, 报销 花销
tax, 税 税务 < vat, irs, deduction, sales tax, income tax, tariff, 税率 个税 关税
loan, mortgage, 贷款 房贷 < borrow, interest, debt, repayment, amortization, down payment, refinance, lender, 利息 还款
insurance, 保险 < premium, coverage, insurer, claim, deductible, 理赔 保单
retirement, pension, 退休 养老金 < 401k, ira, superannuation > invest
payment link, checkout, 付款链接 收银台 < pay page > payment
dispute, chargeback, 争议 拒付 > payment
transaction, 交易 流水 < statement, transfer, 交易记录 > payment
coupon, promotion code, 优惠码 折扣码 > discount
income, revenue, 收入 < earnings, mrr, arr, profit, 盈利

# shopping
shop, shopping, buy, purchase, 购物 购买 买 < order, store, retail, retailer, ecommerce, e commerce, marketplace, amazon, ebay, walmart, etsy, shopify, taobao, for sale, 电商 淘宝 京东 商城 网购 商店 > product
product, item, goods, merchandise, 商品 产品 < catalog, sku, listing, brand, 货 > shop
electronics, gadget, 电子产品 数码 < laptop, headphones, camera, tv, television, smartphone, smartwatch, speaker, appliance, earbuds, monitor, 耳机 家电 > product, shop
price, cost, pricing, 价格 价钱 费用 < how much, cheap, cheapest, expensive, affordable, fee, fare, worth, budget, rate, 多少钱 便宜 售价 票价
discount, coupon, deal, promo, 折扣 优惠 优惠券 < sale, voucher, promo code, bargain, offer, save money, cashback, 促销 打折 > shop, price
cart, basket, 购物车 < checkout > shop
order, 订单 < purchase, fulfillment, 下单
shipping, delivery, shipment, 物流 快递 配送 < parcel, package, courier, tracking number, fedex, ups, dhl, freight, 包裹 运单 发货
gift, present, 礼物 礼品 < birthday, anniversary, mother s day, father s day, valentine, christmas, wedding, gift card, 送礼 生日 > shop
fashion, clothing, clothes, outfit, apparel, 时尚 服装 穿搭 衣服 < dress, shoes, wear, wardrobe, style, jacket, shirt, jeans, sneakers, accessories, jewelry, 鞋 > shop
beauty, cosmetics, skincare, 美妆 护肤 化妆品 < makeup, skin, hair, perfume, lipstick, moisturizer > product
auction, secondhand, second hand, 拍卖 二手 < bid, used, preowned, resale
seller, merchant, 卖家 商家 < vendor, storefront, shop owner, dropshipping, wholesale, 店铺 批发 > shop
variant, 规格 < size, color option, sku, 款式 > product
toy, 玩具 < lego, doll, hobby, craft, 手工 > product

# property
real estate, property, housing, 房地产 房产 < house, home, apartment, condo, flat, realtor, zillow, bedroom, listing, neighborhood, townhouse, 房子 房价 公寓 买房 楼盘 二手房
rent, rental, lease, 租房 出租 租赁 < tenant, landlord, renting, 租 房租 > property
home improvement, renovation, 装修 < diy, furniture, decor, interior design, plumber, contractor, remodel, handyman, 家具 家俱 家居
`
