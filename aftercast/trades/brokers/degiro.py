"""DEGIRO's transactions and its account statement, in the languages of its site."""

import math
import re
from typing import Any

from aftercast.trades.brokers.layout import FEE, Layout, Rule, Values

_PRODUCT = "product|produkt|produit|producto|prodotto|produto|tuote"
_QUANTITY = "quantity|number|aantal|anzahl|quantité|número|cantidad|quantità|quantidade|liczba|"
_QUANTITY += "ilość|počet|antal|määrä"
_PRICE = "price|koers|kurs|cours|precio|quotazione|prezzo|preço|preços|cena|pris|kurssi"
_ORDER = "order id|id ord*|id da ordem|id de l*|auftrag*|identyfikator*|id objednávky|ordre id"
_LOCAL_VALUE = "local value|lokale waarde|wert in lokal*|lokaler wert|valor local|valeur locale|"
_LOCAL_VALUE += "montant devise locale|valore locale|wartość lokalna"
_CHANGE = "change|mutatie|änderung|mouvements|variación|variazioni|mudança|zmiana|změna"
_DESCRIPTION = "descri*|omschrijving|beschreibung|opis|popis"
_SHARED = {
    "date": "date|datum|fecha|data|dato",
    "time": "time|tijd|uhrzeit|zeit|heure|hora|ora|czas|čas|tid",
    "description": _PRODUCT,
    "security_id": "isin|code isin",
    "broker_id": _ORDER,
}
_PRODUCTS = (
    Rule("description", r" [CP] ?\d[\d.,]* \d\d[A-Z]{3}\d\d$", "option"),
    Rule("description", "cash fund|liquidity fund|money market", "money_market"),
)


def _beside(names: str) -> str:
    """Name the nameless column that follows one of these."""
    return "|".join(f"currency {name}" for name in names.split("|"))


def _amend(row: Values) -> list[Values]:
    # The oldest exports have no order's id, and some put it one column to the right of its name.
    has_ids = "broker_id" in row
    row["broker_id"] = row.get("broker_id") or row.get("status")
    worth = abs((row.get("quantity") or 0) * (row.get("price") or 0))
    at_midnight = str(row.get("time")).lstrip("0:") == ""
    if not row["broker_id"] and (at_midnight or (has_ids and not row.get("fees"))):
        # A split, a merger or a change of product is booked as a sale and a purchase.
        row["meaning"] = "corporate_action"
    elif worth > 1 and row.get("amount") and row.get("currency") != "GBX":
        # A bond's price is per hundred, and a contract's per unit of what it covers.
        multiplier = abs(row["amount"]) / worth
        if math.isclose(multiplier, 0.01, rel_tol=0.1):
            row["meaning"] = "bond"
        elif multiplier > 4:
            row["meaning"] = "option"
    return [row]


def _without_thousands(columns: dict[str, list[Any]]) -> None:
    """Write the quantity in "Buy 1,400" plainly, so that it is not taken for 1.4."""
    columns["action"] = [
        re.sub(r"^(\w+ [1-9]\d{0,2})[.,](?=\d{3} )", r"\1", cell) if isinstance(cell, str) else cell
        for cell in columns.get("action", ())
    ]


def _amend_statement(row: Values) -> list[Values]:
    if not row.get("broker_id"):
        row["meaning"] = "corporate_action"
    return [row]


LAYOUTS = (
    Layout(
        "DEGIRO",
        (_PRODUCT, "isin|code isin", _QUANTITY, _PRICE, f"{_ORDER}|{_LOCAL_VALUE}"),
        {
            **_SHARED,
            "exchange": "reference*|exchange|beurs|referenzbörse|börse|bolsa*|bourse*|borsa*|"
            "place boursière*|giełda*",
            "quantity": _QUANTITY,
            "price": _PRICE,
            "currency": f"{_beside(_PRICE)}|price currency|currency",
            "amount": _LOCAL_VALUE,
            "rate": "exchange rate|wisselkoers|wechselkurs|tipo de cambio|taux de change|"
            "tasso di cambio|taxa de câmbio|kurs wymian*",
            "status": _beside(_ORDER),
        },
        (*_PRODUCTS, Rule("quantity", "", "signed")),
        fees="transact*|transak*|costes*|costi*|custo*|frais*|commission*|comisión*|autofx*|"
        "opłat*|kosten|koszt*|poplat*|fee*",
        date_order="day",
        newest_first=True,
        fees_currency="EUR",
        amend=_amend,
    ),
    Layout(
        "DEGIRO",
        (_PRODUCT, "isin|code isin", _DESCRIPTION, _CHANGE, "balance|saldo|solde"),
        {
            **_SHARED,
            "action": _DESCRIPTION,
            # Here the named column has the currency, and the nameless one the amount.
            "fees_currency": _CHANGE,
            "amount": _beside(_CHANGE),
        },
        (
            *_PRODUCTS,
            Rule("action", r"^[^@]*split[^@]*:", "split"),
            Rule("action", r"^[^@\d]*:.*@", "corporate_action"),
            Rule("effect", "^(?:buy|koop|kauf|achat|compra|acquisto|kupno|nákup)$", "buy"),
            Rule(
                "effect", "^(?:sell|verkoop|verkauf|ven[dt][ae]|vendita|sprzedaż|prodej)$", "sell"
            ),
            Rule("action", "transa[ckzç]|courtage|stamp duty", FEE),
        ),
        title="account statement",
        extracts=(
            (
                "action",
                r"^(?P<effect>\w+) (?P<quantity>[\d.,]+(?: \d{3})*) (?:zu je|[^@]*@) ?"
                r"(?P<price>\d[\d., ]*?) (?P<currency>[A-Z]{3})\b",
            ),
        ),
        date_order="day",
        newest_first=True,
        repair=_without_thousands,
        amend=_amend_statement,
    ),
)
