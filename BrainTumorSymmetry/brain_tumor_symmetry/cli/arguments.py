"""The options. Their names are those of the public functions' parameters."""

import argparse

from ..io.conventions import CONVENTIONS
from ..methods import DEFAULT_METHOD, METHODS
from ..prepare import BRAIN_EXTRACTIONS
from ..sequences import SEQUENCES
from ..version import __version__

PROGRAM = "brain-tumor-symmetry"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        PROGRAM, description="Find, outline and measure brain tumors in MRI. Research software, not a medical device."
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True)

    demo = commands.add_parser("demo", help="segment a synthetic head with a tumor of known volume")
    segment = commands.add_parser(
        "segment",
        help="outline and measure the tumor in a visit's scans",
        epilog=_settings_help(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    measure = commands.add_parser("measure", help="measure an existing label file")
    evaluate = commands.add_parser("evaluate", help="score a label file against a reference")

    for command in (measure, evaluate):
        command.add_argument("labels", metavar="LABELS")
        command.add_argument("--convention", choices=CONVENTIONS, help="what the values mean in another tool's file")
    for command in (segment, measure):
        command.add_argument("folder", metavar="FOLDER", nargs="?", help="scans, recognized by their file names")
        for name, title in SEQUENCES.items():
            command.add_argument(f"--{name}", metavar="FILE", help=f"the {title} scan, whatever the folder holds")
        command.add_argument("--brain-mask", metavar="FILE", help="your own brain mask")
    for command in (demo, segment, measure):
        command.add_argument("--out", metavar="DIR", required=True, help="the folder for the results")
    for command in (demo, segment):
        command.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD, help="default: %(default)s")

    segment.add_argument(
        "--set", dest="settings", metavar="NAME=VALUE", type=_setting, action="append", default=[], help="see below"
    )
    segment.add_argument("--reference", choices=SEQUENCES, type=str.lower, help="the scan whose grid the results use")
    segment.add_argument(
        "--brain-extraction",
        choices=BRAIN_EXTRACTIONS,
        default=BRAIN_EXTRACTIONS[0],
        help="how to remove the skull, if there is one; default: %(default)s",
    )
    segment.add_argument("--weights", metavar="DIR", help="retrained networks to use instead of the shipped ones")
    evaluate.add_argument("reference", metavar="REFERENCE")
    evaluate.add_argument("--reference-convention", choices=CONVENTIONS, help="if it differs from --convention")
    evaluate.add_argument("--json", action="store_true", help="print JSON instead of a table")
    return top


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text} is not NAME=VALUE")
    return name.strip().replace("-", "_"), value


def _settings_help() -> str:
    lines = []
    for method in METHODS.values():
        lines += ["", f"{method.name}: {method.purpose}"]
        for name, one in method.parameters.declared().items():
            bounds = f"{one.low:g} to {one.high:g} {one.unit}".strip()
            lines.append(f"  {f'{name}={one.default:g}':<26}{one.help} ({bounds})")
    return "\n".join(lines).replace("²", "2")
