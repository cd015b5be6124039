"""The one look of every chart, as Vega-Lite configuration. A chart's own settings win over it."""

from typing import Any

from report.text.phrases import Language

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart; palest last.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999999", "#F0E442")
INK = "#22262b"
_MUTED, _AXIS, _GRID = "#4a5058", "#70767d", "#e9ebee"
_LONGEST_LABEL = 260

# The chart engine carries Liberation Sans and measures with it. Arial and Helvetica have the same widths.
LATIN_FONTS = "Liberation Sans,Arial,Helvetica"
_SIMPLIFIED = "Noto Sans CJK SC,Source Han Sans SC,PingFang SC,Microsoft YaHei"
_TRADITIONAL = "Noto Sans CJK TC,Source Han Sans TC,PingFang TC,Microsoft JhengHei"


def chart_config(language: Language) -> dict[str, Any]:
    guide = {
        "labelFontSize": 12,
        "labelColor": _MUTED,
        "aria": False,  # The chart as a whole has alternative text.
        "titleFontSize": 12.5,
        "titleFontWeight": "normal",
        "titleColor": INK,
    }
    return {
        "font": f"{LATIN_FONTS},{_TRADITIONAL if language == 'zh-Hant' else _SIMPLIFIED},sans-serif",
        "padding": 4,
        "view": {"continuousWidth": 480, "continuousHeight": 220, "stroke": None},
        "axis": guide
        | {
            "domainColor": _AXIS,
            "tickColor": _AXIS,
            "tickSize": 4,
            "gridColor": _GRID,
            "labelFlush": False,
            "labelLimit": 0,  # Measuring numbers against a limit takes a third of a chart's time.
            "labelPadding": 4,
            "labelSeparation": 8,
            "titlePadding": 9,
        },
        "axisDiscrete": {"labelLimit": _LONGEST_LABEL},
        "axisX": {"grid": False},
        "axisXQuantitative": {"tickCount": {"expr": "max(3, ceil(width / 70))"}},
        "legend": guide | {"orient": "top", "offset": 8, "columnPadding": 14, "labelLimit": _LONGEST_LABEL},
        "header": guide | {"labelColor": INK, "labelFontSize": 12.5},
        "title": {"fontSize": 13, "fontWeight": "normal", "color": INK, "anchor": "start"},
        "mark": {"color": PALETTE[0]},
        "point": {"filled": True, "size": 36},
        "line": {"strokeWidth": 1.75},
        "rule": {"color": _AXIS},
        "text": {"color": INK, "fontSize": 11.5},
        "range": {
            "category": list(PALETTE),
            "heatmap": {"scheme": "viridis"},
            "ramp": {"scheme": "blues"},
            "diverging": {"scheme": "blueorange"},
        },
    }
