"""A frozen study of the first release, whose replies today's parser reads differently."""

from blindpanel.analysis import analyse


def test_the_report_says_that_a_reading_is_old_and_then_gives_both(lab, unpack):
    unpack("frozen")
    assert any("older version" in note for note in analyse(lab.log, partial=True).warnings)
    assert lab.run().exit_status == 0
    results = analyse(lab.log)
    assert not any("older version" in note for note in results.warnings)
    [reread] = [revision for revision in results.revisions if revision.kind == "reread"]
    assert reread.what in results.departures and {"H1", "H2", "H4"} <= reread.verdicts.keys()
    assert any(first != now for first, now in reread.verdicts.values())
