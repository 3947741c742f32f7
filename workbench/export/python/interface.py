"""The functions that the user of a Python export calls: for one target, and for several."""

ONE_TARGET = '''\
def predict({argument}):
    values = _outputs(_raw({argument}))["value"][:, 0]
    return np.array(CLASSES)[values.astype(int)] if CLASSES else values


def predict_proba({argument}):
    if not CLASSES:
        raise ValueError("This is a regression model, so it has no class probabilities.")
    return _outputs(_raw({argument}))["probabilities"]


def predict_interval({argument}, level=0.9):
    """[n, 2]: the bounds between which this share of true values should lie."""
    if FACTORS is None:
        raise ValueError(NO_INTERVAL)
    return _interval(_outputs(_raw({argument})), level, FACTORS, BOUNDS)


def flags({argument}):
    """Per row: whether an input is outside its training range, and whether the combination is unfamiliar."""
    found = _outputs(_raw({argument}))
    return {{name: found[name][:, 0] > 0 for name in ("outside", "unfamiliar") if name in found}}
'''

SEVERAL_TARGETS = '''\
def predict(columns):
    """[n, targets], in the order of TARGET."""
    found = []
    for name, own in _by_target(columns).items():
        values = own["value"][:, 0]
        found.append(np.array(CLASSES[name])[values.astype(int)] if CLASSES[name] else values)
    alike = len({{values.dtype.kind for values in found}}) == 1
    return np.stack([values if alike else values.astype(object) for values in found], axis=1)


def predict_proba(columns):
    """For each target the scores of its CLASSES, or None if it has none."""
    return [own.get("probabilities") for own in _by_target(columns).values()]


def predict_interval(columns, level=0.9):
    """[n, targets, 2]: the bounds between which this share of true values should lie; NaN for classes."""
    for name in [name for name in TARGET if not CLASSES[name]] or TARGET:
        if FACTORS[name] is None:
            raise ValueError(NO_INTERVAL[name])
    found = []
    for name, own in _by_target(columns).items():
        none = np.full((len(own["value"]), 2), np.nan)
        found.append(none if CLASSES[name] else _interval(own, level, FACTORS[name], BOUNDS[name]))
    return np.stack(found, axis=1)


def flags(columns):
    """Per row, for any target: whether an input is out of range, and whether the mix is unfamiliar."""
    found = list(_by_target(columns).values())
    rows = {{name: [own[name] for own in found if name in own] for name in ("outside", "unfamiliar")}}
    return {{name: np.hstack(each).any(axis=1) for name, each in rows.items() if each}}


def _by_target(columns):
    found = {{name: {{}} for name in TARGET}}
    for key, values in _outputs(_raw(columns)).items():
        field, name = key[:-1].split("(", 1)
        found[name][field] = values
    return found
'''
