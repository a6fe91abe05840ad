from birdhmm.labels import read_labels_by_recording


def read_labels(path, **options):
    return [span for spans in read_labels_by_recording(path, **options).values() for span in spans]
