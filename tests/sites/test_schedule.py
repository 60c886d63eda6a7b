from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdiver.model.schedule import Schedule
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.timetable import Timetable

MINUTE, NIGHTLY = timedelta(minutes=1), Schedule.read("0 2 * * *")


def at(text):
    return datetime.fromisoformat(f"2027-{text}Z")


def checks(folder, schedule, moments, takes=MINUTE):
    """When a server that looks at these moments, and is started anew for each, checks the site."""
    began, free = [], None
    for now in moments:
        timetable = Timetable(OutputDir(folder))
        if (not free or now >= free) and timetable.next_time("a", schedule, now) <= now:
            began.append(now)
            timetable.kept("a", free := now + takes)
    return began


def every(step, first, last):
    return [at(first) + step * number for number in range((at(last) - at(first)) // step + 1)]


@pytest.mark.parametrize(
    ("first", "last", "times"),
    [
        ("03-27T00:00", "03-29T12:00", ["03-27T01:30", "03-28T01:00", "03-29T00:30"]),  # 02:30 is skipped on the 28th.
        ("10-30T00:00", "11-01T12:00", ["10-30T00:30", "10-31T00:30", "11-01T01:30"]),  # It comes twice on the 31st.
    ],
)
def test_a_site_is_checked_once_in_a_night_that_changes_the_clock(tmp_path, first, last, times):
    schedule = Schedule.read("30 2 * * * Europe/Berlin")
    assert checks(tmp_path, schedule, every(10 * MINUTE, first, last)) == list(map(at, times))


def test_a_check_that_ends_in_the_repeated_hour_is_not_due_again():
    assert Schedule.read("30 2 * * * Europe/Berlin").after(at("10-31T01:10")) == at("11-01T01:30")


def test_many_missed_nights_are_made_up_for_once(tmp_path):
    moments = [at("01-01T12:00"), *every(60 * MINUTE, "01-09T09:00", "01-10T09:00")]
    assert checks(tmp_path, NIGHTLY, moments) == [at("01-09T09:00"), at("01-10T02:00")]


def test_a_time_that_comes_during_a_check_starts_no_other(tmp_path):
    began = checks(tmp_path, Schedule.read("@hourly"), every(10 * MINUTE, "01-01T00:30", "01-01T05:00"), 90 * MINUTE)
    assert began == [at("01-01T01:00"), at("01-01T03:00"), at("01-01T05:00")]


def test_a_clock_that_is_set_back_repeats_no_check_and_stops_none(tmp_path):
    timetable = Timetable(OutputDir(tmp_path))
    timetable.kept("a", at("01-05T02:01"))
    assert timetable.next_time("a", NIGHTLY, at("01-05T01:30")) == at("01-06T02:00")
    timetable.kept("a", at("12-24T02:01"))
    assert timetable.next_time("a", NIGHTLY, at("01-05T12:00")) == at("01-06T02:00")


def test_a_new_schedule_counts_from_the_latest_run(tmp_path):
    (runs := tmp_path / "sites/a/runs").mkdir(parents=True)
    (runs / "20270102-020000-123.sqlite").touch()
    (tmp_path / "schedules.json").write_text("torn")
    timetable = Timetable(OutputDir(tmp_path))
    times = [timetable.next_time(name, NIGHTLY, at("01-05T12:00")) for name in "ab"]
    assert times == [at("01-03T02:00"), at("01-06T02:00")]


@given(
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kolkata", "Africa/Cairo"]),
    st.integers(0, 3),
    st.integers(0, 59),
)
def test_a_daily_schedule_has_each_day_of_the_year_once(zone, hour, minute):
    schedule, days = Schedule.read(f"{minute} {hour} * * * {zone}"), []
    moment = datetime(2026, 12, 31, 12, tzinfo=ZoneInfo(zone)).astimezone(UTC)
    for _ in range(365):
        days.append((moment := schedule.after(moment)).astimezone(ZoneInfo(zone)).timetuple().tm_yday)
    assert days == list(range(1, 366))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("0 2 * * MON", "01-11T02:00"),
        ("0 2 * * sat,sun  Asia/Tokyo", "01-08T17:00"),
        ("@daily America/New_York", "01-06T05:00"),
        ("0 2 1 feb * UTC", "02-01T02:00"),
    ],
)
def test_the_last_word_is_a_zone_unless_it_is_a_weekday(text, first):
    assert Schedule.read(text).after(at("01-05T12:00")) == at(first)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "wrong number of fields"),
        ("nightly", "wrong number of fields"),
        ("0 25 * * *", "bad hour"),
        ("0 2 30 2 *", "bad day-of-month"),
        ("0 2 * * * Europe/Berln", "no time zone 'Europe/Berln'"),
        ("0 2 * * * Europe", "no time zone 'Europe'"),
        ("0 2 * * * etc/../../passwd", "no time zone"),
    ],
)
def test_a_bad_schedule_names_its_fault(text, cause):
    with pytest.raises(ValueError, match=cause):
        Schedule.read(text)
