/* Prints a model's parameters. Given parameters, t, q, v and a, it prints every result too.
 * It is C and C++ at once. The macros CALL and COUNT add the model's prefix, and REAL is its type. */

#include <stdio.h>

#include "model.h"
/* A second inclusion must be harmless. */
#include "model.h"

enum { N = COUNT(COORDINATES), P = COUNT(PARAMETERS), LINKS = COUNT(LINKS) };

static void show(const char *name, const REAL *values, int count)
{
    printf("%s", name);
    for (int i = 0; i < count; i++) printf(" %.17g", (double)values[i]);
    printf("\n");
}

static int scan(REAL *values, int count)
{
    for (int i = 0; i < count; i++) {
        double value;
        if (scanf("%lf", &value) != 1) return 0;
        values[i] = (REAL)value;
    }
    return 1;
}

int main(void)
{
    static REAL p[P + 1], t, y[2 * N], a[N], out[N * N + 2 * LINKS + 2 * N];
    static REAL by_y[4 * N * N], by_p[N * P + 4 * N];
    const REAL h = (REAL)1 / 128;
    const int inputs[] = {P - 1, 0}, count = P < 2 ? P : 2;
    const char *culprit = "", *problem;
    const REAL *q = y, *v = y + N;
    CALL(prepared) prepared;

    printf("names");
    for (const char *const *name = CALL(parameter_names)(); *name; name++) printf(" %s", *name);
    printf("\n");
    CALL(default_parameters)(p);
    show("defaults", p, P);
    if (!scan(p, P) || !scan(&t, 1) || !scan(y, 2 * N) || !scan(a, N)) return 0;

    CALL(accelerations)(p, t, q, v, out);
    show("accelerations", out, N);
    CALL(prepare)(p, &prepared);
    CALL(prepared_accelerations)(&prepared, t, q, v, out);
    show("prepared", out, N);
    CALL(rhs)(p, t, y, out);
    show("rhs", out, 2 * N);
    out[0] = CALL(energy)(p, t, q, v);
    show("energy", out, 1);
    out[0] = CALL(kinetic_energy)(p, t, q, v);
    out[1] = CALL(potential_energy)(p, t, q, v);
    show("energies", out, 2);
    CALL(mass_matrix)(p, t, q, v, out);
    show("mass_matrix", out, N * N);
    CALL(inverse_dynamics)(p, t, q, v, a, out);
    show("inverse_dynamics", out, N);
    CALL(hinge_forces)(p, t, q, v, out);
    show("hinge_forces", out, 2 * LINKS);
    CALL(positions)(p, t, q, v, out);
    show("positions", out, 2 * LINKS);
    CALL(jacobians)(p, t, q, v, by_y, NULL, by_p);
    CALL(jacobians)(p, t, q, v, NULL, by_y + N * N, NULL);
    show("by_q", by_y, N * N);
    show("by_v", by_y + N * N, N * N);
    show("by_p", by_p, N * P);
    CALL(step_jacobians)(p, t, y, h, inputs, count, out, by_y, by_p);
    show("step_next", out, 2 * N);
    show("step_by_y", by_y, 4 * N * N);
    show("step_by_inputs", by_p, 2 * N * count);
    problem = CALL(check)(p, t, q, v, &culprit);
    printf("check %s %s\n", culprit, problem ? problem : "");
    CALL(step)(p, t, y, h, y);
    show("step", y, 2 * N);
    return 0;
}
