# One rule for each stage of dvc.yaml. Every rule has DVC run its stage.

import scheduling

steps = scheduling.schedule(workflow, config)
limits = scheduling.limit_to_machine(workflow)


def inputs(step):
    """File times say nothing, so inputs are `ancient`; but a rerun never spreads through those."""
    return lambda wildcards: [
        path if step.is_due(workflow) else ancient(path) for path in step.inputs
    ]


for step in steps:
    if step.idle:

        rule:
            name:
                step.name
            input:
                inputs(step),

    else:

        rule:
            name:
                step.name
            input:
                inputs(step),
                [step.trigger] if step.stale else [],
            output:
                [directory(path) if scheduling.is_folder(path) else path for path in step.outputs],
            log:
                f"logs/{step.name}.log",
            priority: step.priority
            localrule: step.local
            threads: step.threads
            resources:
                mem_mb=step.mem_mb,
                runtime=step.minutes,
                real_cores=step.real_cores,
            params:
                command=lambda wildcards, step=step: step.command(workflow),
            shell:
                "AZMAT_CALLER=$PPID AZMAT_THREADS={threads} {params.command} 2>&1 | tee {log:q}"

    workflow.get_rule(step.name).docstring = step.description


onstart:
    scheduling.start(config)
    scheduling.fit_to_executor(workflow, limits)
    scheduling.hand_to_jobs(workflow, steps)


onsuccess:
    scheduling.verify()
