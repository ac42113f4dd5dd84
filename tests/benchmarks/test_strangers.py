from benchmarks import strangers


def test_the_bundled_model_names_its_people_on_another_day_and_few_strangers(sdk):
    alone, site = (strangers.measure(sdk, size, sites=1) for size in (1, 10))
    assert (alone.questions, site.questions, alone.strangers + site.strangers) == (4, 40, 200)
    assert alone.strangers_named + site.strangers_named <= 6
    assert site.named >= 15 and site.misnamed <= 5
