package memoryapi

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// isoTime matches the forms of ISO 8601 that this API's clients send. The time
// package has no layouts for week dates, nor for an offset whose + was not
// escaped in the URL and so arrives as a space.
var isoTime = regexp.MustCompile(`^(?P<year>\d{4})` +
	`(?:-?(?P<month>\d\d)-?(?P<day>\d\d)|-?W(?P<week>\d\d)(?:-?(?P<weekday>[1-7]))?)` +
	`(?:\D(?P<hour>\d\d)(?::?(?P<minute>[0-5]\d)(?::?(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?)?` +
	`(?: ?[Zz]| ?(?P<sign>[-+ ])(?P<zoneHour>\d\d)(?::?(?P<zoneMinute>[0-5]\d)(?::?(?P<zoneSecond>[0-5]\d))?)?)?)?$`)

// parseSince reads a time to the microsecond. With no zone it is UTC.
func parseSince(text string) (at time.Time, ok bool) {
	match := isoTime.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return at, false
	}
	part := func(name string) string { return match[isoTime.SubexpIndex(name)] }
	number := func(name string) int {
		n, _ := strconv.Atoi(part(name)) // What was left out is 0.
		return n
	}

	at = time.Date(number("year"), time.Month(number("month")), number("day"), 0, 0, 0, 0, time.UTC)
	ok = int(at.Month()) == number("month") && at.Day() == number("day")
	if part("week") != "" {
		fourth := time.Date(number("year"), time.January, 4, 0, 0, 0, 0, time.UTC) // Always in week 1.
		at = fourth.AddDate(0, 0, 7*(number("week")-1)+max(1, number("weekday"))-1-(int(fourth.Weekday())+6)%7)
		_, week := at.ISOWeek()
		ok = week == number("week")
	}

	offset := 3600*number("zoneHour") + 60*number("zoneMinute") + number("zoneSecond")
	if part("sign") == "-" {
		offset = -offset
	}
	micros, _ := strconv.Atoi((part("fraction") + "000000")[:6])
	seconds := 3600*number("hour") + 60*number("minute") + number("second") - offset
	return at.Add(time.Duration(seconds)*time.Second + time.Duration(micros)*time.Microsecond),
		ok && number("hour") < 24 && number("zoneHour") < 24
}
