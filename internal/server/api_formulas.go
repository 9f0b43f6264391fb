package server

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"makespanner/internal/policy/formula"
	"makespanner/internal/store"
)

func (s *Server) formulaAPI(api *echo.Group) {
	api.GET("/formulas", s.apiListFormulas)
	api.POST("/formulas", s.apiSaveFormula)
	api.POST("/formulas/check", apiCheckFormula)
	api.DELETE("/formulas/:id", s.apiDelete(store.KindFormula))
}

func (s *Server) apiListFormulas(c echo.Context) error {
	saved, err := s.store.Formulas(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"formulas": append([]store.Formula{}, saved...), "fields": formula.Fields})
}

func (s *Server) apiSaveFormula(c echo.Context) error {
	var (
		f       store.Formula
		replace bool
	)
	err := readObject(c.Request().Body, map[string]field{
		"name": {&f.Name, "text"}, "score": {&f.Score, "text"}, "replace": {&replace, "true or false"},
	})
	if err != nil {
		return err
	}
	if f, err = s.store.SaveFormula(c.Request().Context(), f, replace); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, f)
}

// apiCheckFormula answers with the formula's first fault, or null.
func apiCheckFormula(c echo.Context) error {
	var score string
	if err := readObject(c.Request().Body, map[string]field{"score": {&score, "text"}}); err != nil {
		return err
	}
	_, err := formula.Compile(score)
	fault, _ := errors.AsType[*formula.Error](err)
	return c.JSON(http.StatusOK, echo.Map{"fault": fault})
}
