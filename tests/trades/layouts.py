"""Made-up exports in the layouts of which no real sample is at hand."""

# ruff: noqa: E501

import json

# Each has the broker, a file, its fills, and what is passed over.
LAYOUTS = {
    "statement with listings, a cancellation and a transfer": (
        "Interactive Brokers activity statement",
        """
        Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Comm/Fee,Code
        Trades,Data,Order,Stocks,EUR,ACMd,"2024-03-04, 04:00:00","1,200",20.5,-3,O
        Trades,Data,Order,Stocks,USD,WRLD,"2024-03-05, 04:00:00",5,100,0.2,O
        Trades,Data,Order,Stocks,USD,OOPS,"2024-03-06, 10:00:00",7,9,-1,O
        Trades,Data,Order,Stocks,USD,OOPS,"2024-03-06, 10:00:00",-7,9,1,Ca
        Trades,SubTotal,,Stocks,USD,OOPS,,0,,,,
        Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Comm in USD,Code
        Trades,Data,Order,Forex,USD,EUR.USD,"2024-03-04, 03:00:00",900,1.08,-2,
        Trades,Data,Order,Equity and Index Options,USD,ACME 15MAR24 20 C,"2024-03-04, 11:00:00",1,2,-1,O
        Transfers,Header,Asset Category,Currency,Symbol,Date,Type,Direction,Xfer Account,Qty,Code
        Transfers,Data,Stocks,USD,BOLT B,2024-03-07,ACATS,In,5550001,30,
        Transfers,Data,Total,,,,,,,,
        Financial Instrument Information,Header,Asset Category,Symbol,Security ID,Listing Exch
        Financial Instrument Information,Data,Stocks,ACMd,DE0001234565,IBIS
        Financial Instrument Information,Data,Stocks,WRLD,IE0001234561,LSEETF
        """,
        [
            "2024-03-04 buy 1200 ACM.DE @ 20.5 EUR + 3",
            "2024-03-05 buy 5 WRLD.L @ 100 USD",
            "2024-03-07 buy (transfer) 30 BOLT-B @ close",
        ],
        {"currency": 1, "option": 1, "unfilled": 2, "summary": 1},
    ),
    "flex with sections and levels": (
        "Interactive Brokers Flex query",
        """
        BOF,U7654321,Trades
        HEADER,TRNT,ClientAccountID,CurrencyPrimary,AssetClass,Symbol,DateTime,TradeDate,Quantity,TradePrice,IBCommission,Buy/Sell,Open/CloseIndicator,LevelOfDetail
        DATA,TRNT,U7654321,USD,STK,ACME,2024-03-04;09:31:00,2024-03-04,-10,50,-1,SELL,O,EXECUTION
        DATA,TRNT,U7654321,USD,STK,ACME,2024-03-04;09:31:00,2024-03-04,-10,50,-1,SELL,O,ORDER
        DATA,TRNT,U7654321,AUD,STK,ORE,2024-03-04;19:31:00,2024-03-05,10,5,-6,BUY,O,EXECUTION
        EOS,TRNT,3
        HEADER,POST,ClientAccountID,Symbol,Quantity,MarkPrice
        DATA,POST,U7654321,ACME,-10,51
        """,
        ["2024-03-04 short 10 ACME @ 50 USD + 1", "2024-03-05 buy 10 ORE.AX @ 5 AUD + 6"],
        {"summary": 1},
    ),
    "schwab in json": (
        "Schwab",
        json.dumps(
            {
                "FromDate": "01/01/2024",
                "BrokerageTransactions": [
                    {"Date": "03/04/2024", "Action": action, "Symbol": symbol, "Description": ""}
                    | {"Quantity": "1,000", "Price": "$1.00", "Fees & Comm": "", "Amount": ""}
                    for action, symbol in (("Buy", "ACME"), ("Buy", "SWVXX"), ("Stock Split", "B"))
                ],
            }
        ),
        ["2024-03-04 buy 1000 ACME @ 1 USD"],
        {"money_market": 1, "split": 1},
    ),
    "fidelity for one account": (
        "Fidelity",
        """
        Brokerage

        Run Date,Action,Symbol,Security Description,Security Type,Quantity,Price ($),Commission ($),Fees ($),Amount ($)
         03/05/2024, YOU SOLD SHORT SALE SPLIT ROCK CO (ACME) (Short), ACME, SPLIT ROCK,Short,-5,20,4.95,0.05,95
         03/04/2024, YOU BOUGHT OPENING TRANSACTION CALL, -ACME240315C20, CALL,Margin,1,2,,,-200
         03/04/2024, REINVESTMENT MONEY MARKET, SPAXX, MONEY,Cash,3.2,1,,,-3.2

        "The data in this spreadsheet is for your own use, and not for distribution."
        "purposes only, and is not intended to provide advice."
        """,
        ["2024-03-05 short 5 ACME @ 20 USD + 5"],
        {"option": 1, "money_market": 1},
    ),
    "fidelity's misplaced names": (
        "Fidelity",
        """
        Run Date,Action,Symbol,Quantity,Currency,Price,Amount
        03/04/2024,YOU SOLD ACME (Cash),ACME,USD,20.5,-3,61.5
        """,
        ["2024-03-04 sell 3 ACME @ 20.5 USD"],
        {},
    ),
    "revolut's oldest statement": (
        "Revolut",
        """
        Trade Date,Settle Date,Currency,Activity Type,Symbol,Description,Quantity,Price,Amount
        03/04/2020,03/06/2020,USD,SELL,ACME,ACME INC,-2,10.5,21
        03/05/2020,03/05/2020,USD,DIVNRA,ACME,ACME INC,,,(0.10)
        """,
        ["2020-03-04 sell 2 ACME @ 10.5 USD"],
        {"cash": 1},
    ),
    "thinkorswim with fees and a covered call": (
        "thinkorswim",
        """
        Account Statement for 55501234SCHW (Individual) since 3/4/24 through 3/5/24

        Cash Balance
        DATE,TIME,TYPE,REF #,DESCRIPTION,Misc Fees,Commissions & Fees,AMOUNT,BALANCE
        3/4/24,10:00:00,TRD,="1",SOLD -100 ACME @20.50,-0.02,-1.00,"2,050.00","3,000.00"
        3/4/24,12:00:00,EFN,="2",CLIENT REQUESTED FUNDING,,,500.00,"3,500.00"
        3/5/24,23:00:00,EXP,="3",BOT 100.0 ACME UPON ACME INC,,,"-2,000.00","1,500.00"

        Account Trade History
        ,Exec Time,Spread,Side,Qty,Pos Effect,Symbol,Exp,Strike,Type,Price,Net Price,Order Type
        ,3/5/24 11:00:00,COVERED,SELL,-1,TO OPEN,BOLT,15 MAR 24,10,CALL,.50,8.50,LMT
        ,,,BUY,+100,TO OPEN,BOLT,,,STOCK,9.00,DEBIT,
        ,3/4/24 10:00:00,STOCK,SELL,-100,TO OPEN,ACME,,,STOCK,20.50,20.50,MKT

        Equities
        Symbol,Description,Qty,Trade Price
        BOLT,BOLT INC,+100,9.00
        """,
        ["2024-03-04 short 100 ACME @ 20.5 USD + 1.02", "2024-03-05 buy 100 BOLT @ 9 USD", "2024-03-05 buy 100 ACME @ 20 USD"],
        {"option": 1, "cash": 1},
    ),
    "vanguard's funds by name": (
        "Vanguard",
        """
        Account Number,Investment Name,Symbol,Shares,Share Price,Total Value
        55501234,Acme Index Fund,ACMEX,3,10,30

        Account Number,Trade Date,Process Date,Transaction Type,Transaction Description,Investment Name,Share Price,Shares
        55501234,2024-03-04,2024-03-04,Buy,Buy,ACME INDEX FUND,10,3

        Account Number,Trade Date,Run Date,Transaction Activity,Investment Name,Transaction Shares
        555,2024-03-04,2024-03-04,Plan Contribution,Target Trust,2
        """,
        ["2024-03-04 buy 3 ACMEX @ 10 USD"],
        {"other_asset": 1},
    ),
    "vanguard in the uk": (
        "Vanguard UK",
        """
        Date,Details,Amount,Balance
        01/03/2024,Deposit,100,100

        Date,InvestmentName,TransactionDetails,Quantity,Price,Cost
        04/03/2024,Acme ETF (ACM),Bought 2 Acme ETF (ACM),2,40.5,81
        """,
        ["2024-03-04 buy 2 ACM.L @ 40.5 GBP"],
        {},
    ),
    "an old flex report": (
        "Interactive Brokers Flex query",
        """
        <FlexQueryResponse><FlexStatement accountId="U7654321">
        <Trade currency="GBP" assetCategory="STK" symbol="ACMl" tradeDate="2018-03-05" tradeTime="093000" quantity="4" tradePrice="2.5" ibCommission="-6" buySell="BUY"/>
        <Trade currency="USD" assetCategory="CASH" symbol="GBP.USD" tradeDate="2018-03-05" quantity="4" tradePrice="1.3" buySell="BUY"/>
        </FlexStatement></FlexQueryResponse>
        """,
        ["2018-03-05 buy 4 ACM.L @ 2.5 GBP + 6"],
        {"currency": 1},
    ),
    "trading 212 with fees in two currencies": (
        "Trading 212",
        """
        Action,Time,ISIN,Ticker,ID,No. of shares,Price / share,Currency (Price / share),Exchange rate,Stamp duty reserve tax,Currency (Stamp duty reserve tax),Finra fee,Currency (Finra fee),Currency conversion fee,Currency (Currency conversion fee)
        Market buy,2024-03-04 09:00:00.123,GB0001234567,BT.A,E1,10,110.5,GBX,100,0.06,GBP,,,,
        Stop limit sell,2024-03-05 15:00:00,US0001234567,ACME,E2,2,50,USD,1.25,,,0.05,USD,0.12,GBP
        Stock split open,2024-03-06 05:00:00,US0001234567,ACME,E3,4,25,USD,1.25,,,,,,
        """,
        [
            "2024-03-04 buy 10 BT-A.L @ 110.5 GBp + 0.06 GBP",
            "2024-03-05 sell 2 ACME @ 50 USD + 0.16 GBP",
        ],
        {"split": 1},
    ),
    "degiro in german, with the id beside its column": (
        "DEGIRO",
        """
        Datum,Uhrzeit,Produkt,ISIN,Referenzbörse,Ausführungsort,Anzahl,Kurs,,Wert in Lokalwährung,,Wert EUR,Wechselkurs,AutoFX-Gebühr,Transaktionsgebühren und/oder Fremdkosten,Gesamt EUR,Order-ID,
        05-03-2024,17:33,ACME,US0001234567,NSY,CDED,-20,"41,3996",USD,"827,99",USD,"760,00","1,0894","-1,90","-2,00","756,10",,ab-1
        04-03-2024,10:00,BUND 2030,DE0001234565,FRA,XFRA,1000,"98,5000",EUR,"-985,00",EUR,"-985,00",,,"-3,00","-988,00",,ab-2
        """,
        ["2024-03-05 sell 20 US0001234567 @ 41.3996 USD + 3.9 EUR"],
        {"bond": 1},
    ),
    "degiro's account statement": (
        "DEGIRO account statement",
        """
        Datum,Tijd,Valutadatum,Product,ISIN,Omschrijving,FX,Mutatie,,Saldo,,Order Id
        06-03-2024,04:00,06-03-2024,ACME,US0001234567,"PRODUCTWIJZIGING : Koop 3 @ 33,9 USD",,USD,0,USD,"1,00",
        05-03-2024,09:00,05-03-2024,ACME,US0001234567,Dividend,,USD,"0,44",USD,"1,00",
        04-03-2024,16:55,04-03-2024,ACME,US0001234567,DEGIRO Transactiekosten,,EUR,"-1,00",EUR,"9,00",ab-1
        04-03-2024,16:55,04-03-2024,ACME,US0001234567,"Koop 3 @ 33,9 USD",,USD,"-101,70",USD,"0,00",ab-1
        """,
        ["2024-03-04 buy 3 US0001234567 @ 33.9 USD + 1 EUR"],
        {"corporate_action": 1, "cash": 1},
    ),
    "revolut with currency codes": (
        "Revolut",
        """
        Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency,FX Rate
        2024-03-05T01:30:10.514Z,ACME,BUY - LIMIT,2,USD 50.10,USD 101.20,USD,1.08
        """,
        ["2024-03-04 buy 2 ACME @ 50.1 USD + 1"],
        {},
    ),
    "revolut's coins": (
        "Revolut coins",
        """
        Symbol,Type,Quantity,Price,Value,Fees,Date
        BTC,Buy,0.002,"650,000.50 SEK","1,300.00 SEK",9.00 SEK,"Mar 4, 2024, 10:10:57 PM"
        ETH,Buy,0.5,"€3,000.00","€1,500.00",€2.00,"Mar 5, 2024, 9:00:00 AM"
        """,
        ["2024-03-04 buy 0.002 BTC-USD @ 650000 SEK + 9", "2024-03-05 buy 0.5 ETH-EUR @ 3000 EUR + 2"],
        {},
    ),
    "coinbase's oldest report": (
        "Coinbase",
        """
        Timestamp,Transaction Type,Asset,Quantity Transacted,EUR Spot Price at Transaction,EUR Subtotal,EUR Total (inclusive of fees),EUR Fees,Notes
        2021-03-04T10:00:00Z,Convert,BTC,0.01,40000,396,400,4,Converted 0.01 BTC to 0.3 ETH
        2021-03-05T10:00:00Z,Buy,USDC,100,0.9,90,90,0,
        """,
        ["2021-03-04 sell 0.01 BTC-EUR @ 40000 EUR + 4", "2021-03-04 buy 0.3 ETH-EUR @ 1320 EUR"],
        {"currency": 1},
    ),
    "coinbase pro": (
        "Coinbase fills",
        """
        portfolio,trade id,product,side,created at,size,size unit,price,fee,total,price/fee/total unit
        default,7,ETH-USDC,SELL,2021-03-04T10:00:00.123Z,2,ETH,1500,3,2997,USDC
        """,
        ["2021-03-04 sell 2 ETH-USD @ 1500 USD + 3"],
        {},
    ),
    "kraken's pairs": (
        "Kraken",
        """
        txid,pair,time,type,price,fee,vol,margin,misc
        A,XBTUSDT,2024-03-01 10:00:00,buy,60000,0,1,0,
        B,XETHXXBT,2024-03-02 10:00:00,buy,0.05,0,2,0,
        C,XDGEUR,2024-03-03 10:00:00,sell,0.1,0,3,0.06,
        D,XTZUSD,2024-03-04 10:00:00,buy,1.5,0,4,0,
        E,USDTZUSD,2024-03-05 10:00:00,buy,1,0,5,0,
        F,ZEURZUSD,2024-03-06 10:00:00,buy,1.1,0,5,0,
        """,
        [
            "2024-03-01 buy 1 BTC-USD @ 60000 USD",
            "2024-03-02 buy 2 ETH-BTC @ 0.05 BTC",
            "2024-03-03 short 3 DOGE-EUR @ 0.1 EUR",
            "2024-03-04 buy 4 XTZ-USD @ 1.5 USD",
        ],
        {"currency": 2},
    ),
    "ghostfolio with accounts": (
        "Ghostfolio",
        json.dumps(
            {
                "accounts": [{"id": "a", "name": "Mine"}],
                "activities": [
                    {"date": "2024-03-04T00:00:00.000Z", "quantity": 2, "unitPrice": 5, "fee": 0}
                    | {"currency": "EUR", "type": kind, "symbol": symbol, "dataSource": source}
                    for kind, symbol, source in (
                        ("BUY", "ACM.DE", "YAHOO"),
                        ("BUY", "bitcoin", "COINGECKO"),
                        ("BUY", "ETHUSD", "YAHOO"),
                        ("BUY", "My house", "MANUAL"),
                        ("DIVIDEND", "ACM.DE", "YAHOO"),
                    )
                ],
            }
        ),
        [f"2024-03-04 buy 2 {symbol} @ 5 EUR" for symbol in ("ACM.DE", "BTC-USD", "ETH-USD")],
        {"other_asset": 1, "cash": 1},
    ),
    "fidelity's core account, loans, grants and plans": (
        "Fidelity",
        """
        Run Date,Action,Symbol,Price,Quantity,Description
        03/06/2024,YOU BOUGHT RSU#### ACME,ACME,,10,ACME
        03/05/2024,PURCHASE INTO CORE ACCOUNT FDIC,QABQQ,1,60,
        03/05/2024,REINVESTMENT,000111222,1,0.5, CASH
        03/05/2024,YOU LOANED ACME,ACME,,-5,ACME
        03/04/2024,RECORDKEEPING FEE,,,-0.05,PLAN FUND
        03/04/2024,YOU BOUGHT BERKSHIRE,BRKB,400,1,BERKSHIRE
        """,
        ["2024-03-06 buy (transfer) 10 ACME @ close", "2024-03-04 buy 1 BRK-B @ 400 USD"],
        {"money_market": 2, "internal": 1, "other_asset": 1},
    ),
    "vanguard's payouts in shares": (
        "Vanguard",
        """
        Trade Date,Transaction Type,Investment Name,Symbol,Share Price,Shares
        2024-03-05,Dividend,ACME FUND,ACMEX,10,0.2
        2024-03-04,Dividend,BOLT,BOLT,1,0.0
        """,
        ["2024-03-05 buy (reinvestment) 0.2 ACMEX @ 10 USD"],
        {"cash": 1},
    ),
    "thinkorswim's older cash balance": (
        "thinkorswim",
        """
        DATE,TIME,TYPE,REF #,DESCRIPTION,FEES,COMMISSIONS,AMOUNT,BALANCE
        3/4/14,10:00:00,TRD,1,BOT +100 ACME @20.50,-0.02,-9.98,"-2,050.00","3,000.00"
        """,
        ["2014-03-04 buy 100 ACME @ 20.5 USD + 10"],
        {},
    ),
    "webull's filled of total": (
        "Webull",
        """
        Symbol,Side,Filled/Total Qty,Avg Price,Filled Time
        ACME,Buy,4/10,20.5,03/04/2021 09:31:01 EST
        ACME,Buy,0/10,,
        """,
        ["2021-03-04 buy 4 ACME @ 20.5 USD"],
        {"unfilled": 1},
    ),
    "degiro before it had ids": (
        "DEGIRO",
        """
        Datum,Tijd,Product,ISIN,Beurs,Aantal,,Koers,,Lokale waarde,,Waarde,Wisselkoers,,Kosten,,Totaal
        05-03-2018,15:33,ACME,US0001234567,NDQ,2,USD,41.5,USD,-83,EUR,-73,1.13,EUR,-0.5,EUR,-73.5
        02-03-2018,15:33,ACME,US0001234567,NDQ,-1,USD,40,USD,40,EUR,35,1.13,,,EUR,35
        """,
        ["2018-03-05 buy 2 US0001234567 @ 41.5 USD + 0.5 EUR", "2018-03-02 sell 1 US0001234567 @ 40 USD"],
        {},
    ),
    "degiro's thousands of shares": (
        "DEGIRO account statement",
        """
        Date,Time,Product,ISIN,Description,Change,,Balance,,Order Id
        04-03-2024,09:00,ACM,GB0001234567,"Sell 1,400 ACM@496 GBX (GB0001234567)",GBP,6944,GBP,1,a
        """,
        ["2024-03-04 sell 1400 GB0001234567 @ 496 GBp"],
        {},
    ),
    "coinbase's prices rounded to the cent": (
        "Coinbase",
        """
        Timestamp,Transaction Type,Asset,Quantity Transacted,Spot Price at Transaction,Subtotal
        2021-03-04T10:00:00Z,Buy,SHIB,1000000,0.00,25
        2021-03-05T10:00:00Z,Buy,DOGE,1000,0.05,54
        """,
        ["2021-03-04 buy 1e+06 SHIB-USD @ 2.5e-05 USD", "2021-03-05 buy 1000 DOGE-USD @ 0.054 USD"],
        {},
    ),
    "a flex query of few columns": (
        "Interactive Brokers Flex query",
        """
        Symbol,TradeDate,Quantity,TradePrice,Currency,Open/CloseIndicator
        ACME.OLD,20240304,-10,50,USD,O
        """,
        ["2024-03-04 short 10 ACME @ 50 USD"],
        {},
    ),
    "sides in sentences": (
        "plain sheet",
        """
        Date,Ticker,Type,Quantity,Price,Currency
        2024-03-04,ACME,BUY - LIMIT,2,50,USD
        2024-03-05,ACME,Sold 2 ACME @ 51,2,51,USD
        """,
        ["2024-03-04 buy 2 ACME @ 50 USD", "2024-03-05 sell 2 ACME @ 51 USD"],
        {},
    ),
    "ofx with tickers for ids, and a transaction left open": (
        "OFX",
        """
        <OFX><INVSTMTRS><CURDEF>USD<INVTRANLIST>
        <BUYMF><DTTRADE>20240304<UNIQUEID>ACMEX<UNITS>2<UNITPRICE>10
        <SELLMF><DTTRADE>20240305<UNIQUEID>ACMEX<UNITS>-1<UNITPRICE>11</SELLMF>
        </INVTRANLIST></INVSTMTRS></OFX>
        """,
        ["2024-03-04 buy 2 ACMEX @ 10 USD", "2024-03-05 sell 1 ACMEX @ 11 USD"],
        {},
    ),
    "ofx 2": (
        "OFX",
        """
        <?xml version="1.0" encoding="UTF-8"?>
        <?OFX OFXHEADER="200" VERSION="220"?>
        <OFX><INVSTMTRS><CURDEF>USD</CURDEF>
        <INVACCTFROM><BROKERID>example.com</BROKERID><ACCTID>55501234</ACCTID></INVACCTFROM>
        <INVTRANLIST>
          <SELLSTOCK><INVSELL>
            <INVTRAN><FITID>55501234-1</FITID><DTTRADE>20240305013000.000[0:GMT]</DTTRADE></INVTRAN>
            <SECID><UNIQUEID>000123456</UNIQUEID></SECID><UNITS>-3</UNITS>
            <UNITPRICE>20.125</UNITPRICE><COMMISSION>1</COMMISSION><FEES>0.5</FEES>
          </INVSELL><SELLTYPE>SELLSHORT</SELLTYPE></SELLSTOCK>
          <REINVEST><INVTRAN><FITID>2</FITID><DTTRADE>20240306</DTTRADE></INVTRAN>
            <SECID><UNIQUEID>000765432</UNIQUEID></SECID><UNITS>0.5</UNITS><UNITPRICE>8</UNITPRICE>
          </REINVEST>
          <BUYOPT><INVBUY><INVTRAN><DTTRADE>20240307</DTTRADE></INVTRAN></INVBUY></BUYOPT>
        </INVTRANLIST></INVSTMTRS>
        <SECLIST><STOCKINFO><SECINFO><SECID><UNIQUEID>000123456</UNIQUEID></SECID>
          <SECNAME>A &amp; B</SECNAME><TICKER>ACME</TICKER></SECINFO></STOCKINFO></SECLIST></OFX>
        """,
        ["2024-03-04 short 3 ACME @ 20.125 USD + 1.5", "2024-03-06 buy (reinvestment) 0.5 000765432 @ 8 USD"],
        {"option": 1},
    ),
}  # fmt: skip
