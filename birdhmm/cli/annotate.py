import click

import birdhmm
from birdhmm.cli import console, options


@click.command("annotate")
@options.paths
@options.model
@click.option(
    "--format",
    metavar="NAME",
    default="csv",
    show_default=True,
    help="csv, audacity, raven or textgrid.",
)
@click.option(
    "--output",
    metavar="DIR",
    type=options.PATH,
    help="Save the labels in this folder. No file is ever replaced.  [default: print them]",
)
@click.option(
    "--plot",
    metavar="FILE",
    type=options.PATH,
    help="Draw the labelled spectrogram (.png, .svg or .pdf).",
)
@options.jobs
def command(
    paths: tuple[str, ...],
    model: str,
    format: str,
    output: str | None,
    plot: str | None,
    jobs: int | None,
) -> None:
    """Find and label each syllable of one bird's song.

    PATH is a recording, or a folder searched to any depth. The model comes from
    `birdhmm train --preset syllables`.
    """
    from birdhmm.api.annotation import Annotations
    from birdhmm.tables import printable
    from birdhmm.text_table import counted

    run = Annotations(
        birdhmm.load(model).as_syllables(),
        paths,
        output=output,
        format=format,
        plot=plot,
        jobs=jobs,
        progress=output is not None or not console.results.isatty(),
    )
    if output is not None:
        counts = [len(found.spans) for found in run]
        found_in = f"{counted(sum(counts), 'syllable')} in {counted(len(counts), 'recording')}"
        console.tell(f"Found {found_in}; the labels are in {printable(output)}")
    elif run.format.suffix and len(run.files) > 1:
        raise click.UsageError(f"{format} is a file per recording; name a folder with --output.")
    else:
        for number, found in enumerate(run):
            console.results.write(("" if number else run.format.header) + run.format.text(found))
    console.finish(run.problems)
