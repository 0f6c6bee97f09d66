package wire

// Stats is the reply to GET /skills/{id}/-/stats. It counts fetches of the versions that the caller
// may see, over the days that were asked for.
type Stats struct {
	Total int64 `json:"total"`
	// Days are those with any fetch, oldest first.
	Days []DayStats `json:"days"`
	// Versions are those that were ever fetched, highest first.
	Versions []VersionStats `json:"versions"`
}

// DayStats counts the fetches of one day in UTC.
type DayStats struct {
	Date    string `json:"date"` // such as 2027-01-31
	Fetches int64  `json:"fetches"`
}

// VersionStats counts the fetches of one version.
type VersionStats struct {
	Version     string `json:"version"`
	Fetches     int64  `json:"fetches"`
	LastFetched string `json:"last_fetched"` // a date, which may be before the days that were asked for
}
