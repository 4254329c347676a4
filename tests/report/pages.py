"""Reading the page as a person would."""

import html
import re
from pathlib import Path


def text_of(path, section=None):
    page = Path(path).read_text(encoding="utf-8").partition("<body>")[2].partition("<script>")[0]
    if section:
        page = page.partition(f'<section id="{section}">')[2].partition("</section>")[0]
    return words_in(page)


def words_in(page):
    page = re.sub(r"</?(bdi|time|code|b|wbr)\b[^>]*>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def written(cli, section=None, **options):
    return text_of(cli("report", **options).stdout.strip(), section)
