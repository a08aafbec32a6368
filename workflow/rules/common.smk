from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from regbench.errors import InputError
from regbench.study.ledger import BOARD_FIGURE, BOARD_FILES, STUDY_FIGURE, STUDY_FILES
from regbench.workflow.run import REPORT, Run
from regbench.workflow.summary import closing_lines

# The main process turns each study into specs: small files whose names end in a digest of their
# content. The wildcards below are those names. A cluster's job reads only the specs that it is given.
RUN = Run(
    config, DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
)
if workflow.is_main_process:
    try:
        RUN.plan().write()
    except (InputError, OSError) as error:
        raise WorkflowError(str(error)) from None
RESULTS, WORK, PAGE_WORK = RUN.results, RUN.work, RUN.work / REPORT


wildcard_constraints:
    study=RUN.study_pattern,
    simulation=r"[\w-]+",
    shard=r"[\w-]+",
    detail=r"[\w-]+",
    regularizer=r"[\w-]+",
    selectors=r"[\w-]+",
    assembly=r"[\w-]+",
    drawing=r"[\w-]+",
    page=r"[\w-]+",


# A group's jobs would all run at once, and ask a cluster for a core each. This holds them to two.
if workflow.resource_settings.cores is None:
    workflow.register_resource(
        "shard_jobs", workflow.global_resources.get("shard_jobs").value or 2
    )


resource_scopes:
    shard_jobs="local",


def simulations_of(wildcards):
    names = RUN.spec(wildcards.study, wildcards.shard)["simulations"].values()
    return expand(
        rules.simulate.output.simulation,
        study=wildcards.study,
        simulation=sorted(set(names)),
    )


def guides_of(wildcards):
    """What `pilot` steers by. Making it again, for its job's other output, changes nothing."""
    guide = RUN.spec(wildcards.study, wildcards.selectors).get("guide")
    paths = expand(
        rules.estimate.output.guides,
        study=wildcards.study,
        regularizer=[guide] if guide else [],
        shard=wildcards.shard,
    )
    return [ancient(path) for path in paths]


def parts_of(wildcards):
    whole = RUN.spec(wildcards.study, wildcards.assembly)
    shards = dict(study=wildcards.study, shard=whole["shards"])
    return {
        "descriptions": expand(
            rules.describe.output.description, detail=whole["detail"], **shards
        ),
        "fits": [
            path
            for regularizer, selectors in whole["methods"]
            for path in expand(
                rules.select.output.fits,
                regularizer=regularizer,
                selectors=selectors,
                **shards,
            )
        ],
    }


def tables_of(wildcards):
    tabled = RUN.spec(REPORT, wildcards.page)["tabled"].values()
    return [RESULTS / study[kind] for study in tabled for kind in ("dataset", "tables")]


def published_files_of(wildcards):
    studies = RUN.spec(REPORT, wildcards.page)["studies"]
    return [RESULTS / name / file for name, _ in studies for file in STUDY_FILES]


def current(pattern):
    """The file of this pattern that belongs to a study as it is now."""

    def path(wildcards):
        specs = RUN.studies[wildcards.study]
        return expand(
            pattern,
            study=wildcards.study,
            assembly=specs.assembly,
            drawing=specs.drawing,
        )[0]

    return path
