# regbench: study files to datasets, rate tables, figures and a report.
#
# simulate → generate → describe
#                     → estimate → select → aggregate → figures → publish  → page
#                                                     → table   → overview


include: "workflow/rules/common.smk"


rule all:
    default_target: True
    input:
        studies=[RESULTS / name / file for name in RUN.studies for file in STUDY_FILES],
        leaderboard=[RESULTS / "leaderboard" / file for file in BOARD_FILES],
        page=RESULTS / "index.html",


include: "workflow/rules/generate.smk"
include: "workflow/rules/estimate.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/aggregate.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/publish.smk"


onsuccess:
    if workflow.is_main_process:
        logger.info("\n".join(closing_lines(RESULTS, RUN.studies)))
