def print_row(*cells):
    """One line of a Markdown table."""
    texts = ["" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def outlines(study, method, settings):
    """The labels under each setting, given as NAME=VALUE,... or as "defaults". Evidence is reused."""
    evidence = {}
    for setting in settings:
        parameters = method.parameters.from_settings(dict(one.split("=") for one in setting.split(",") if "=" in one))
        if (key := str(parameters.of_stage("analyze"))) not in evidence:
            evidence[key] = method.analyze(study, parameters)
        yield method.decide(evidence[key], parameters).labels
