// Package web renders the catalog for people.
package web

import (
	"github.com/labstack/echo/v4"

	"github.com/skillregistry/skill-registry/internal/gate"
)

// Mount adds the pages to a router.
func Mount(*echo.Echo, *gate.Gate) {}
