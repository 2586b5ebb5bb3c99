"""The two baselines, a label at a time."""


def no_change(labels):
    return [labels[t - 1] if t else 0 for t in range(len(labels))]


def majority(labels):
    classes = range(max(labels) + 1)
    return [max(classes, key=labels[:t].count) for t in range(len(labels))]
