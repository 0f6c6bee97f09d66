package demo

import (
	"context"
	"encoding/json"
	"math"
	"math/big"
)

type object = map[string]any

type barometer struct {
	Pressure, Altitude float64
	Change             float64 // since version 2
	Trend              string  // before version 2
}

// forecast finds the reading's place on Zambretti's scale for its trend, which runs from settled to stormy.
func forecast(_ context.Context, in barometer) (object, error) {
	const moving = 1.6 // hPa in three hours

	pressure := in.Pressure / math.Pow(1-in.Altitude/44330, 5.255) // at sea level, in the standard atmosphere
	number, first, last := 144-0.13*pressure, 10.0, 19.0
	switch {
	case in.Trend == "falling", in.Change <= -moving:
		number, first, last = 127-0.12*pressure, 1, 9
	case in.Trend == "rising", in.Change >= moving:
		number, first, last = 185-0.16*pressure, 20, 32
	}
	outlooks := []string{"settled", "fair, perhaps with showers", "changeable, with some rain", "rainy", "stormy"}
	step := int(math.Round(min(max((number-first)/(last-first), 0), 1) * float64(len(outlooks)-1)))
	return object{"outlook": outlooks[step], "rain_likely": step >= 2, "sea_level_pressure": math.Round(pressure*10) / 10}, nil
}

type conversion struct {
	Amount   json.Number
	From, To string
}

func convertCurrency(_ context.Context, in conversion) (object, error) {
	perEuro := map[string]string{
		"EUR": "1", "ATS": "13.7603", "BEF": "40.3399", "DEM": "1.95583", "ESP": "166.386", "FIM": "5.94573", "FRF": "6.55957",
		"GRD": "340.750", "HRK": "7.53450", "IEP": "0.787564", "ITL": "1936.27", "NLG": "2.20371", "PTE": "200.482",
	}
	exact := func(number string) *big.Rat {
		r, _ := new(big.Rat).SetString(number) // the inputs were checked
		return r
	}
	amount := exact(string(in.Amount))
	amount.Quo(amount, exact(perEuro[in.From])).Mul(amount, exact(perEuro[in.To]))
	return object{"amount": json.Number(amount.FloatString(2)), "currency": in.To}, nil
}
