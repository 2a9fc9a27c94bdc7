package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"

	"terraform-provider-spark/internal/testing/sandbox/workspace"
)

//go:embed machines.tf
var machinesConfig string

// compareMachines plans the same jobs on a pool of nine families, with and without a node class that gives it machines. It needs no cluster.
func compareMachines(ctx context.Context, results *goals) error {
	mirror, err := workspace.BuildMirror(ctx)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "spark-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	terraform, err := initialise(ctx, dir, machinesConfig, []string{mirror}, fmt.Sprint("TF_VAR_jobs=", comparedJobs))
	if err != nil {
		return err
	}
	planWith := func(group string) func() *exec.Cmd {
		return func() *exec.Cmd { return terraform.Command(ctx, "plan", "-no-color", "-var=node_class_group="+group) }
	}
	runs, err := inTurns(planWith("example.com"), planWith("karpenter.k8s.aws"))
	if err != nil {
		return err
	}
	runs.print(fmt.Sprintf("First plan of %d jobs", comparedJobs), "No machines", "Nine families")
	results.atMost("First plan, all CPU on nine families against no machines", runs.ratio(allCPU), 1.2)
	return nil
}
