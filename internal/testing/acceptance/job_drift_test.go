package acceptance

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kubeflow/spark-operator/v2/api/v1beta2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"terraform-provider-spark/internal/testing/faultproxy"
)

// jobDrifts are merge patches of a job's spec, by the argument that they concern.
var jobDrifts = map[string]string{
	"arguments":              `{"arguments": ["other"]}`,
	"image":                  `{"image": "other:1"}`,
	"spark_conf":             `{"sparkConf": {"spark.sql.ansi.enabled": "true"}}`,
	"restart_policy":         `{"restartPolicy": {"onFailureRetries": 7}}`,
	"dependencies":           `{"deps": {"jars": null}}`,
	"driver.memory":          `{"driver": {"memory": "3g"}}`,
	"driver.env":             `{"driver": {"env": [{"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "a", "key": "a"}}}, {"name": "A", "value": "b"}]}}`,
	"executor.instances":     `{"executor": {"instances": 5}}`,
	"executor.labels":        `{"executor": {"labels": {"added": "yes"}}}`,
	"executor.node_selector": `{"executor": {"nodeSelector": {"added": "yes"}}}`,
	"extra_spec":             `{"proxyUser": "someone"}`,
}

// changedPaths is changedArguments, but goes into the roles.
func changedPaths(plan planResult, address string) (paths []string) {
	change := plan.change(address)
	for _, name := range changedArguments(plan, address) {
		switch name {
		case "id", "claim", "spec_hash", "adopted":
		case "driver", "executor":
			before, _ := change.Before.(map[string]any)[name].(map[string]any)
			after, _ := change.After.(map[string]any)[name].(map[string]any)
			for _, inner := range slices.Sorted(maps.Keys(after)) {
				if !reflect.DeepEqual(before[inner], after[inner]) {
					paths = append(paths, name+"."+inner)
				}
			}
		default:
			paths = append(paths, name)
		}
	}
	return paths
}

func TestJobDriftShowsOnItsArgument(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	type drift struct{ resourceType, argument, patch, action string }
	const job, schedule = "spark_application", "spark_scheduled_application"
	drifts := []drift{
		{job, "labels", `{"metadata": {"labels": {"team": "b"}}}`, inPlace},
		{job, "annotations", `{"metadata": {"annotations": {"added": "yes"}}}`, inPlace},
		{job, "ttl_seconds_after_finished", `{"spec": {"timeToLiveSeconds": null}}`, inPlace},
		{job, "queue", `{"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "other"}}}`, replacing},
		{schedule, "schedule", `{"spec": {"schedule": "@weekly"}}`, inPlace},
		{schedule, "time_zone", `{"spec": {"timeZone": null}}`, inPlace},
		{schedule, "concurrency_policy", `{"spec": {"concurrencyPolicy": "Allow"}}`, inPlace},
		{schedule, "failed_run_history_limit", `{"spec": {"failedRunHistoryLimit": 9}}`, inPlace},
		{schedule, "suspend", `{"spec": {"suspend": false}}`, inPlace},
		{schedule, "workload_priority_class", `{"metadata": {"labels": {"kueue.x-k8s.io/priority-class": "high"}}}`, inPlace},
	}
	for argument, patch := range jobDrifts {
		drifts = append(drifts, drift{job, argument, `{"spec": ` + patch + `}`, replacing}, drift{schedule, argument, `{"spec": {"template": ` + patch + `}}`, inPlace})
	}
	config := heldQueueConfig
	for i, d := range drifts {
		name := fmt.Sprint("d", i)
		changes := map[string]string{"name": `"` + name + `"`}
		if d.resourceType == job {
			maps.Copy(changes, map[string]string{
				"queue": "spark_local_queue.team", "suspend": "null", "wait_for": `"none"`, "workload_priority_class": "null",
				"dynamic_allocation.enabled": "false", "ignore_findings": `["uncovered-resource", "overridden-conf"]`,
			})
		}
		config += fullJob(d.resourceType, name, changes)
	}
	w := c.workspace(config)
	w.apply().mustSucceed()

	for i, d := range drifts {
		named := metav1.ObjectMeta{Namespace: c.ID, Name: fmt.Sprint("d", i)}
		var object client.Object = &v1beta2.SparkApplication{ObjectMeta: named}
		if d.resourceType == schedule {
			object = &v1beta2.ScheduledSparkApplication{ObjectMeta: named}
		}
		mustDo(t, c.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(d.patch))))
	}
	plan := w.plan()
	for i, d := range drifts {
		address := fmt.Sprintf("%s.d%d", d.resourceType, i)
		plan.mustPlan(map[string]string{address: d.action})
		if got := changedPaths(plan, address); !slices.Equal(got, []string{d.argument}) {
			t.Errorf("%s of a %s shows on %q%s", d.patch, d.resourceType, got, plan.difference(address))
		}
	}
	w.apply(plan.File).mustSucceed()
	w.mustPlanNothing()
}

func TestJobPausedBySomeoneElseShowsOnSuspend(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	w := c.workspace(heldQueueConfig + c.withIdleDriver(`
resource "spark_application" "job" {
  queue    = spark_local_queue.team
  wait_for = "none"
}`))
	w.apply().mustSucceed()
	var workload string
	eventually(t, "the job's Workload", func() (err error) {
		workload, err = c.tryKubectl("", "get", "workloads", "--output=jsonpath={.items[0].metadata.name}")
		return err
	})
	c.kubectl("patch", "workload", workload, "--type=merge", `--patch={"spec": {"active": false}}`)
	plan := w.plan()
	if got := changedPaths(plan, theJob); plan.action(theJob) != inPlace || !slices.Equal(got, []string{"suspend"}) {
		t.Errorf("want an update of suspend, got %s of %q", plan.action(theJob), got)
	}
	w.apply(plan.File).mustSucceed()
	w.mustPlanNothing()
	if app := c.application("job"); !*app.Spec.Suspend || app.Generation != 1 {
		t.Errorf("a job that its queue holds has generation %d and suspend %t", app.Generation, *app.Spec.Suspend)
	}
}

// addSettingAtCreation does to a create what a policy engine's webhook would.
var addSettingAtCreation = faultproxy.When(isCreate, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	body := []byte(strings.Replace(faultproxy.Body(r), `"spec":{`, `"spec":{"sparkConf":{"spark.eventLog.enabled":"true"},`, 1))
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	forward.ServeHTTP(w, r)
})

func TestJobHasNoDriftFromWhatTheClusterAddsAtCreation(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	proxy, block := c.proxy()
	proxy.SetFault(addSettingAtCreation)
	w := c.workspace(block + c.withIdleDriver(`resource "spark_application" "job" { suspend = true }`))
	w.apply().mustBeClean()
	if diff := cmp.Diff(map[string]string{"spark.eventLog.enabled": "true"}, c.application("job").Spec.SparkConf); diff != "" {
		t.Fatal(diff)
	}
	w.mustPlanNothing()

	// An edit shows all the same, and ceases to when it is taken back.
	c.kubectl("patch", "sparkapplication", "job", "--type=merge", `--patch={"spec": {"arguments": ["other"]}}`)
	w.plan().mustPlan(map[string]string{theJob: replacing})
	c.kubectl("patch", "sparkapplication", "job", "--type=merge", `--patch={"spec": {"arguments": null}}`)
	w.mustPlanNothing()
}

// Kueue's webhook suspends a job too, so only the request shows that the provider does.
func TestJobIsSentSuspendedAndHasNoDriftFromKueuesDefaultQueue(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	queues := edited(t, heldQueueConfig, `"team"
  namespace`, `"default"
  namespace`)
	proxy, block := c.proxy()
	w := c.workspace(block + queues)
	w.apply().mustSucceed()
	eventually(t, "Kueue to know the default queue", func() error {
		_, err := c.tryKubectl("", "wait", "localqueue/default", "--for=condition=Active=false")
		return err
	})
	proxy.SetFault(faultproxy.When(isCreate, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if body := faultproxy.Body(r); strings.Contains(body, "queue-name") != strings.Contains(body, `"suspend":true`) {
			t.Errorf("want exactly the queued job suspended, got %s", body)
		}
		forward.ServeHTTP(w, r)
	}))
	w.write(block + queues + c.withIdleDriver(`
resource "spark_application" "job" {
  for_each = { named = spark_local_queue.team, unnamed = null }
  name     = each.key
  queue    = each.value
  wait_for = "none"
}`)).apply().mustSucceed()
	if labels := c.application("unnamed").Labels; labels["kueue.x-k8s.io/queue-name"] != "default" {
		t.Fatalf("Kueue gave the job the labels %v", labels)
	}
	w.mustPlanNothing()

	// In a queue, spec.suspend alone would not keep a job from starting.
	proxy.SetFault(nil)
	w.write(block + queues + c.withIdleDriver(`
resource "spark_application" "paused" {
  name     = "paused"
  suspend  = true
  wait_for = "none"
}`)).apply().mustSucceed()
	ofJob := "--selector=kueue.x-k8s.io/job-uid=" + string(c.application("paused").UID)
	if active := c.kubectl("get", "workloads", ofJob, "--output=jsonpath={.items[*].spec.active}"); active != "false" {
		t.Errorf("the suspended job's Workload has active = %q", active)
	}
}
