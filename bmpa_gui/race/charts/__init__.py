"""The charts of the Race page, one in each module. Importing the package registers them."""

from bmpa_gui.charts.chart_registry import register_chart
from bmpa_gui.race.charts import confusion, importance, membership, mistakes, projection_error
from bmpa_gui.race.you_choose import playable_model

register_chart(mistakes.CHART)
register_chart(playable_model.CHART)
register_chart(membership.CHART)
register_chart(projection_error.CHART)
register_chart(confusion.CHART)
register_chart(importance.CHART)
