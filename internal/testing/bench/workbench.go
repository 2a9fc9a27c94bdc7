package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"terraform-provider-spark/internal/testing/sandbox/workspace"
)

// workbench is a trial's workspace.
type workbench struct {
	bench *bench
	*trial
	terraform *workspace.Workspace
	namespace string
	applied   bool
}

func (b *bench) open(ctx context.Context, t *trial, use func(*workbench) error) error {
	return b.withWorkspace(ctx, t, []string{b.ours, b.theirs}, func(terraform *workspace.Workspace, namespace string) error {
		return use(&workbench{bench: b, trial: t, terraform: terraform, namespace: namespace})
	})
}

// run takes a trial through every phase. During those that are paired, it pauses to time the same phase of the reference.
func (b *bench) run(ctx context.Context, t *trial, reference *workbench, paired ...phase) error {
	return b.open(ctx, t, func(s *workbench) error {
		for p := range phase(len(phases)) {
			fmt.Fprintf(os.Stderr, "%s, %d jobs: %s\n", t.resource, t.jobs, phases[p].name)
			var interlude func() error
			if slices.Contains(paired, p) {
				interlude = func() error {
					m, err := reference.timePhase(ctx, p, nil)
					t.beside[p] = append(t.beside[p], m)
					return err
				}
			}
			if _, err := s.timePhase(ctx, p, interlude); err != nil {
				return fmt.Errorf("%s at %d jobs: %w", t.resource, t.jobs, err)
			}
			// A command may end before its first pause.
			if interlude != nil && len(t.beside[p]) == 0 {
				if err := interlude(); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// timePhase measures a phase, after the apply or the destroy that it may need first.
func (s *workbench) timePhase(ctx context.Context, p phase, interlude func() error) (m measurement, err error) {
	switch needsJobs := p > apply; {
	case needsJobs && !s.applied:
		_, err = s.timePhase(ctx, apply, nil)
	case !needsJobs && s.applied:
		_, err = s.timePhase(ctx, destroy, nil)
	}
	if err != nil {
		return m, err
	}
	requests := func() int { return len(s.bench.proxy.Requests()) }
	others := requests()
	if during := interlude; during != nil {
		interlude = func() error {
			before := requests()
			defer func() { others += requests() - before }()
			return during()
		}
	}
	if m, err = measurePausing(p.command(ctx, s.terraform), interlude); err != nil {
		return m, err
	}
	m.requests = requests() - others
	s.measured[p] = append(s.measured[p], m)
	s.applied = p == apply || p == emptyPlan
	if p == apply {
		err = s.bench.settle(ctx, s.trial, s.namespace)
	}
	return m, err
}
