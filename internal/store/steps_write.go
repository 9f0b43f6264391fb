package store

import "makespanner/internal/sim"

// A stepColumn is a column of steps, after end_us.
type stepColumn struct {
	name  string
	value func(step int) int64 // nil for 0 throughout
}

// usualStepColumns is how many of them every file has.
const usualStepColumns = 6

func stepColumns(p *sim.Problem, steps *sim.Steps) []stepColumn {
	used := func(r int) stepColumn {
		return stepColumn{seriesOf(p, steps, r), func(step int) int64 { return int64(steps.Used[r][step]) }}
	}
	down := func(r int) stepColumn {
		column := stepColumn{name: seriesOf(p, steps, r) + downSuffix}
		if steps.Up != nil {
			column.value = func(step int) int64 { return int64(p.Capacity[r] - steps.Up[r][step]) }
		}
		return column
	}
	columns := []stepColumn{
		{"waiting", func(step int) int64 { return int64(steps.Waiting[step]) }},
		{"running", func(step int) int64 { return int64(steps.Running[step]) }},
		used(sim.CPU), used(sim.Memory), down(sim.CPU), down(sim.Memory),
	}
	for r := sim.GPU; r < len(p.Resources); r++ {
		if column := used(r); column.name != "" {
			if columns = append(columns, column); steps.Up != nil {
				columns = append(columns, down(r))
			}
		}
	}
	return columns
}

func addStepColumns(columns []stepColumn) (statements string) {
	for _, column := range columns[usualStepColumns:] {
		statements += "ALTER TABLE steps ADD COLUMN " + column.name + " INTEGER;"
	}
	return statements
}

func (w *writer) writeSteps(p *sim.Problem, steps *sim.Steps, columns []stepColumn) {
	names := []string{"end_us"}
	for _, column := range columns {
		if names = append(names, column.name); column.value != nil {
			w.rollUp(column.name, steps, column.value)
		}
	}
	for r := range steps.Up {
		if name := seriesOf(p, steps, r); name != "" {
			w.rollUp(name+percentSuffix, steps, func(step int) int64 { return percentOf(steps.Used[r][step], steps.Up[r][step]) })
		}
	}
	rows, row := w.Tree("steps", names...), make([]int64, len(names))
	for step, end := range steps.End {
		row[0] = int64(end)
		for i, column := range columns {
			if column.value != nil {
				row[1+i] = column.value(step)
			}
		}
		rows.AddIntegers(row)
	}
}
