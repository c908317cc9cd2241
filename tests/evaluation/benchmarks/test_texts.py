from evaluation.benchmarks.texts import running_text, sample


def test_the_sample_mixes_the_english_files_and_repeats_no_sentence(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECALL_DATA", str(tmp_path))
    (tmp_path / "text").mkdir()
    for name in ("english-a", "english-b", "finnish"):
        lines = (f"Same again.\n\n{name} {number}.\n" for number in range(50))
        (tmp_path / "text" / f"{name}.txt").write_text("".join(lines))
    sentences, origin = sample(40)
    assert sentences[:3] == ["Same again.", "english-a 0.", "english-b 0."]
    assert len(set(sentences)) == len(sentences) and "2 English files" in origin
    assert 40 <= len(running_text(sentences).split()) < 50
