package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"terraform-provider-spark/internal/testing/sandbox/workspace"
)

// compareRevision times a no-change plan of this checkout and of a git revision, each on jobs and a state of its own making.
func (b *bench) compareRevision(ctx context.Context, revision string, results *goals) error {
	earlier, err := workspace.BuildMirrorOf(ctx, revision)
	if err != nil {
		return err
	}
	withJobs := func(mirror string, use func(plan func() *exec.Cmd) error) error {
		t := &trial{contender: spark, jobs: comparedJobs}
		return b.withWorkspace(ctx, t, []string{mirror}, func(terraform *workspace.Workspace, namespace string) error {
			if _, err := measure(apply.command(ctx, terraform)); err != nil {
				return err
			}
			if err := b.settle(ctx, t, namespace); err != nil {
				return err
			}
			// The first refresh stores the status that the operator gave the jobs.
			if _, err := measure(terraform.Command(ctx, "apply", "-refresh-only", "-auto-approve", "-no-color")); err != nil {
				return err
			}
			if err := use(func() *exec.Cmd { return emptyPlan.command(ctx, terraform) }); err != nil {
				return err
			}
			_, err := measure(destroy.command(ctx, terraform))
			return err
		})
	}
	fmt.Fprintf(os.Stderr, "This checkout and %s, %d jobs: %s\n", revision, comparedJobs, phases[emptyPlan].name)
	return withJobs(earlier, func(planThen func() *exec.Cmd) error {
		return withJobs(b.ours, func(planNow func() *exec.Cmd) error {
			runs, err := inTurns(planThen, planNow)
			if err != nil {
				return err
			}
			runs.print(fmt.Sprintf("No-change plan of %d jobs", comparedJobs), revision, "This checkout")
			results.atMost("No-change plan, the provider's CPU against "+revision, runs.ratio(providerCPU), 0.7)
			results.atMost("No-change plan, all CPU against "+revision, runs.ratio(allCPU), 1.15)
			return nil
		})
	})
}
