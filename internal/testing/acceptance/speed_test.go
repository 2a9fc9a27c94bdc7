package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kubeflow/spark-operator/v2/api/v1beta2"

	"terraform-provider-spark/internal/testing/faultproxy"
)

func TestRefreshCostsOneRequestPerObject(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	proxy := must(faultproxy.Start(c.REST))(t)
	t.Cleanup(proxy.Close)
	w := c.workspace(fmt.Sprintf("provider \"spark\" {\n  host = %q\n  token = %q\n  cluster_ca_certificate = %q\n}\n", proxy.URL, proxy.Token, proxy.CA) +
		baseConfig + c.withIdleDriver(`
resource "spark_application" "job" {
  count   = 3
  name    = "job-${count.index}"
  suspend = true
}`))
	w.plan().mustBeClean()
	if requests := proxy.Requests(); len(requests) > 0 {
		t.Errorf("a plan that only creates made the requests %v", requests)
	}
	w.apply().mustSucceed()

	proxy.Reset()
	w.mustPlanNothing()
	var got []string
	for _, request := range proxy.Requests() {
		steps := strings.Split(request.Path, "/")
		got = append(got, request.Method+" "+strings.Join(steps[max(0, len(steps)-2):], "/"))
	}
	slices.Sort(got)
	want := strings.Fields(c.expand(`clusterqueues/{{id}}-main localqueues/team resourceflavors/{{id}}-on-demand resourceflavors/{{id}}-spot
		rolebindings/spark roles/spark serviceaccounts/spark sparkapplications/job-0 sparkapplications/job-1 sparkapplications/job-2`))
	for i := range want {
		want[i] = http.MethodGet + " " + want[i]
	}
	if !slices.Equal(got, want) {
		t.Errorf("a refresh made the requests %q, want %q", got, want)
	}
}

func TestCreateThatWaitsForNothingCostsOneRequest(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	proxy, block := c.proxy()
	w := c.workspace(block + c.withIdleDriver(`
resource "spark_application" "job" {
  name     = "job"
  suspend  = true
  wait_for = "none"
}`))
	w.apply().mustSucceed()
	if requests := proxy.Requests(); len(requests) != 1 || requests[0].Method != http.MethodPost {
		t.Errorf("the apply made the requests %v, want only the create", requests)
	}
	live := c.awaitState("job", v1beta2.ApplicationStateSuspended)
	if got := w.state().value(theJob, "status.uid"); got != string(live.UID) {
		t.Errorf("the state has the UID %q, and the job %q", got, live.UID)
	}
	w.mustPlanNothing()
}

// A plan goes on from the validation of its job, which it finds by name.
func TestPlansOfJobsWithOneNameStayApart(t *testing.T) {
	t.Parallel()
	const jobs = 30
	plan := offlinePlan(t, fmt.Sprintf(`
resource "spark_application" "job" {
  count                 = %d
  name                  = "job"
  spark_version         = "4.0.1"
  image                 = "spark:4.0.1"
  main_application_file = "local:///opt/app/etl.py"
  executor { memory = "${1024 + count.index}m" }
}`, jobs))
	for i := range jobs {
		if got, want := plan.value(fmt.Sprintf("%s[%d]", theJob, i), "resolved.executor.heap_mib"), strconv.Itoa(1024+i); got != want {
			t.Errorf("job %d has a heap of %s MiB, want %s", i, got, want)
		}
	}
}

func TestValueBeyondGRPCsDefaultLimitGetsTheProvidersOwnError(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, `
resource "spark_application" "job" {
  name                  = "job"
  spark_version         = "4.0.1"
  image                 = "spark:4.0.1"
  main_application_file = "local:///opt/app/etl.py"
  arguments             = [file("argument.txt")]
}`)
	w.writeFile("argument.txt", strings.Repeat("x", 5<<20))
	w.plan().mustHave("error", "Job is too large to store")
}

func TestLogsAreWrittenWhenAskedFor(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, poolsConfig)
	w.run("validate").mustSucceed()
	w.Env = append(w.Env, "TF_LOG=trace")
	if output := w.run("validate").mustSucceed().Output; !strings.Contains(output, "tf_rpc=ValidateResourceConfig") {
		t.Errorf("TF_LOG shows nothing from the provider:\n%s", output)
	}
}
