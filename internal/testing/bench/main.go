// Command bench times this provider against hashicorp/kubernetes and against an earlier revision of itself, on the same
// jobs, on one cluster and in one run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"terraform-provider-spark/internal/testing/sandbox"
)

// The goals are judged at comparedJobs, and growth from there to fleetJobs.
const (
	comparedJobs = 100
	fleetJobs    = 1000
)

var allParts = []string{"machines", "revision", "peer"}

func main() {
	only := flag.String("only", strings.Join(allParts, ","), "the comparisons to make")
	revision := flag.String("revision", "HEAD", "the git revision to compare with")
	jobs := flag.Int("jobs", 0, "time this provider alone, at so many jobs, and judge no goal")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	var err error
	switch {
	case runtime.GOOS != "linux":
		err = errors.New("the benchmark reads a provider's CPU time and memory from /proc; run it on Linux")
	case *jobs > 0:
		alone := &trial{contender: spark, jobs: *jobs}
		if err = onCluster(ctx, func(ctx context.Context, b *bench) error { return b.run(ctx, alone, nil) }); err == nil {
			printTrials(alone)
		}
	default:
		err = compare(ctx, strings.Split(*only, ","), *revision)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func compare(ctx context.Context, parts []string, revision string) error {
	if i := slices.IndexFunc(parts, func(part string) bool { return !slices.Contains(allParts, part) }); i >= 0 {
		return fmt.Errorf("-only has %q; choose among %s", parts[i], strings.Join(allParts, ", "))
	}
	var (
		results goals
		err     error
	)
	wanted := func(part string) bool { return err == nil && slices.Contains(parts, part) }
	if wanted("machines") {
		err = compareMachines(ctx, &results)
	}
	if wanted("revision") || wanted("peer") {
		err = onCluster(ctx, func(ctx context.Context, b *bench) error {
			if wanted("revision") {
				err = b.compareRevision(ctx, revision, &results)
			}
			if wanted("peer") {
				err = b.comparePeer(ctx, &results)
			}
			return err
		})
	}
	return errors.Join(err, results.judge())
}

func onCluster(ctx context.Context, use func(context.Context, *bench) error) error {
	withBench := func(ctx context.Context, kubeconfig string) error {
		b, err := newBench(ctx, kubeconfig)
		if err != nil {
			return err
		}
		defer b.close()
		return use(ctx, b)
	}
	if kubeconfig := os.Getenv("SPARK_TEST_KUBECONFIG"); kubeconfig != "" {
		return withBench(ctx, kubeconfig)
	}
	options := sandbox.Options{Progress: os.Stderr, WithoutKarpenter: true}
	return sandbox.With(ctx, options, func(ctx context.Context, cluster *sandbox.Sandbox) error { return withBench(ctx, cluster.Kubeconfig) })
}
