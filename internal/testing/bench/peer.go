package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// comparePeer takes this provider and kubernetes_manifest through every phase.
func (b *bench) comparePeer(ctx context.Context, results *goals) error {
	ours, theirs := &trial{contender: spark, jobs: comparedJobs}, &trial{contender: manifest, jobs: comparedJobs}
	single, fleet := &trial{contender: spark, jobs: 1}, &trial{contender: spark, jobs: fleetJobs}
	// A command of seconds and one of minutes meet the same machine only if the first runs in the pauses of the second.
	err := b.open(ctx, ours, func(reference *workbench) error {
		if err := b.run(ctx, single, nil); err != nil {
			return err
		}
		if err := b.run(ctx, theirs, reference, apply, emptyPlan); err != nil {
			return err
		}
		return b.run(ctx, fleet, reference, firstPlan, apply, emptyPlan, destroy)
	})
	if err != nil {
		return err
	}
	printTrials(single, ours, theirs, fleet)
	printPauses(theirs, fleet)
	if ours.fingerprint != theirs.fingerprint {
		return errors.New("the two providers made different jobs, so their times cannot be compared; bring spark.tf and manifest.tf into line")
	}
	results.atLeast("Apply, times as fast as the peer", theirs.slowdown(apply), 20)
	results.atLeast("No-change plan, times as fast as the peer", theirs.slowdown(emptyPlan), 30)
	results.atMost("Peak memory, as a share of the peer's", float64(ours.peakKiB())/float64(theirs.peakKiB()), 1.0/3)
	for i, p := range phases {
		name := fmt.Sprintf("%s, time per job at %d against %d", p.name, fleet.jobs, ours.jobs)
		results.atMost(name, fleet.slowdown(phase(i)), 1.25)
	}
	return nil
}

func (t *trial) peakKiB() (peak int64) {
	for _, m := range slices.Concat(t.measured[:]...) {
		peak = max(peak, m.peakKiB)
	}
	return peak
}

// slowdown is the trial's time per job against that of the reference in its pauses.
func (t *trial) slowdown(p phase) float64 {
	return medians(t.measured[p]).elapsed.Seconds() / float64(t.jobs) / (meanSeconds(t.beside[p]) / comparedJobs)
}

// meanSeconds is no median, because the long command that it is set against adds up the fast moments and the slow ones.
func meanSeconds(runs []measurement) (mean float64) {
	for _, m := range runs {
		mean += m.elapsed.Seconds() / float64(len(runs))
	}
	return mean
}

func printPauses(trials ...*trial) {
	fmt.Printf("\n| In the pauses of | Jobs | Command | Runs of this provider at %d jobs | Their mean time |\n|---|--:|---|--:|--:|\n", comparedJobs)
	for _, t := range trials {
		for p, runs := range t.beside {
			if len(runs) > 0 {
				fmt.Printf("| `%s` | %d | %s | %d | %.2f s |\n", t.resource, t.jobs, phases[p].name, len(runs), meanSeconds(runs))
			}
		}
	}
}
