/* Longitudinal tracking with self-fields, for CERN's TOMO. Link with -lgyrus_tomo (CPU) or -lgyrus_tomo_cuda (GPU).
 * The names are TOMO's. Energies are in eV, x and y in pixels; turn tables run from turn 0 to (profiles - 1) * dturns.
 * Fortran gets the same from gyrus_tomo.f90. */
#ifndef GYRUS_TOMO_H
#define GYRUS_TOMO_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A failed call prints one line on standard error. After a bad argument it has changed nothing. */
enum { GYRUS_TOMO_OK = 0, GYRUS_TOMO_BAD_ARGUMENT = 1, GYRUS_TOMO_DEVICE_FAILED = 2 };

/* The status of this thread's last call, and its message, padded with blanks as Fortran wants it. */
int gputrack_status_(void);
void gputrack_message_(char* text, size_t length);

/* A drop-in for longtrack_self. As there, one row of vself serves the whole call. The self-field is 0 outside it. */
void gputrack_self_(const int* direction, const int* nrep, float* yp, float* xp, int* turnnow, const int* sizeofarrays,
                    float* dphi, float* denergy, const float* c1, const float* c2, const float* dEbin,
                    const float* dtbin, const float* h, const float* hratio, const float* omegarev0, const float* phi0,
                    const float* phi12, const float* q, const float* tatturn, const float* VRF1, const float* VRF1dot,
                    const float* VRF2, const float* VRF2dot, const float* xorigin, const float* yat0, const int* p,
                    const int* dturns, const float* phiwrap, float* selfvolt, const int* vselfDimRow,
                    const int* vselfDimCol, const float* vself);

/* The resident interface keeps tables and particles on the device. Its functions return a status. */

struct gyrus_tomo_machine {
  int profiles, dturns;
  int wraplength; /* the columns of vself */
  const float *c1, *c2, *omegarev0, *phi0, *tatturn;
  const float* vself; /* column-major, profiles - 1 rows; NULL for no self-field */
  float dEbin, dtbin, h, hratio, phi12, q, VRF1, VRF1dot, VRF2, VRF2dot, xorigin, yat0, phiwrap;
};

struct gyrus_tomo;

/* Copies the tables. Histograms will count floor(x) from 0 to bins - 1; bins is at most 8192. */
int gyrus_tomo_open(const struct gyrus_tomo_machine* machine, int bins, struct gyrus_tomo** tracker);
void gyrus_tomo_close(struct gyrus_tomo* tracker);

/* Puts `count` particles at a profile, counted from 0. */
int gyrus_tomo_set_particles(struct gyrus_tomo* tracker, int count, const float* xp, const float* yp, int profile);
int gyrus_tomo_get_particles(struct gyrus_tomo* tracker, int count, float* xp, float* yp);

/* Replaces the wraplength volts that act between profiles `row` and `row` + 1. */
int gyrus_tomo_set_self_field(struct gyrus_tomo* tracker, int row, const float* volts);

/* The histogram where the particles now are. */
int gyrus_tomo_histogram(struct gyrus_tomo* tracker, int* counts);

/* Moves on by `profiles`, exactly as that many calls of gputrack_self_ with nrep = dturns would. `counts`, unless
 * NULL, gets a histogram for each profile reached, one after another. */
int gyrus_tomo_track(struct gyrus_tomo* tracker, int direction, int profiles, int* counts);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
