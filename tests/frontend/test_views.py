import numpy as np
import pytest
import scipy.fft

from birdhmm.band import Band
from birdhmm.frontend.prefilter import band_gains
from birdhmm.frontend.quantiles import window_quantiles
from birdhmm.frontend.timeline import Timeline
from birdhmm.frontend.views import prepare, views
from birdhmm.model.settings import PRESETS, preset_settings

BANDS = [Band(500, 2000), Band(3000, 7000)]


def bursts(frames, settings, rng):
    hop = settings.analysis.hop
    loudness = 10 ** rng.choice([-3, -3, -1.5, -1], frames // 7 + 1).repeat(7 * hop)[: frames * hop]
    return prepare((loudness * rng.standard_normal(frames * hop)).astype(np.float32), settings)


@pytest.mark.parametrize("seed", range(10))
def test_window_quantiles_are_numpys(seed):
    rng = np.random.default_rng(seed)
    sounds = [rng.random((count, 3), np.float32) for count in rng.integers(1, 1000, 4)]
    timeline = Timeline(sounds)
    values = timeline.lay(sounds)
    audible = values[:, 0] > 0.2
    found = iter(window_quantiles(values, audible, timeline, 0.3))
    for sound in sounds:
        thin = sound[::4]
        for stride in range(-(-len(sound) // 100)):
            for back, quantiles in zip((3, 2, 1, 0), next(found), strict=True):
                window = thin[max(min(25 * (stride - back), len(thin) - 100), 0) :][:100]
                window = window[window[:, 0] > 0.2]
                expected = np.quantile(window, 0.3, axis=0, method="lower") if len(window) else 0
                np.testing.assert_array_equal(quantiles, expected)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seed", range(3))
def test_a_sound_is_heard_alike_alone_and_among_others(preset, seed):
    rng, settings = np.random.default_rng(seed), PRESETS[preset]
    sounds = [bursts(frames, settings, rng) for frames in rng.permutation([1, 61, 120, 450, 777])]
    together = list(views(sounds, BANDS, settings))
    timeline = together[0].sound.timeline
    assert all(len(view.at) > 50 for view in together)
    for sound, start, stop in zip(sounds, timeline.starts, timeline.stops, strict=True):
        for shared, alone in zip(together, views([sound], BANDS, settings), strict=True):
            own = (start <= shared.at) & (shared.at < stop)
            assert list(shared.at[own] - start) == list(alone.at - alone.sound.timeline.starts[0])
            assert list(shared.firsts[own]) == list(alone.firsts)
            np.testing.assert_allclose(shared.features[own], alone.features, atol=1e-3)


def test_a_views_cepstra_are_those_of_the_filtered_spectrum():
    settings = preset_settings("birds", remove_background=False, normalization="none", order=4)
    sound = bursts(300, settings, np.random.default_rng(0))
    for band, view in zip(BANDS, views([sound], BANDS, settings), strict=True):
        passed = sound[view.at - view.sound.timeline.starts[0]] * band_gains(
            band, 4, settings.analysis
        )
        expected = scipy.fft.dct(passed**0.2, norm="ortho")[:, :16]
        np.testing.assert_allclose(view.features[:, :16], expected, atol=1e-4)
