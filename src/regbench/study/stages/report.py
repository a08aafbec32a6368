"""Write the leaderboard and the page."""

from regbench.io.atomic import write_text
from regbench.report.page import write_report
from regbench.study.stages.publish import withdraw_receipts
from regbench.study.task import Task


def run(task: Task) -> None:
    results = task.output.parent
    withdraw_receipts(results)
    write_report(results, task.arguments["studies"])
    write_text(task.output, "")
