! The resident interface of libgyrus_tomo, which gyrus_tomo.h describes. Compile this file with your program.
! gputrack_self, gputrack_status and gputrack_message are plain externals, and need no module.
module gyrus_tomo
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: gyrus_tomo_machine
    integer(c_int) :: profiles, dturns, wraplength
    type(c_ptr) :: c1, c2, omegarev0, phi0, tatturn, vself  ! each is c_loc(table)
    real(c_float) :: dEbin, dtbin, h, hratio, phi12, q, VRF1, VRF1dot, VRF2, VRF2dot, xorigin, yat0, phiwrap
  end type

  interface
    integer(c_int) function gyrus_tomo_open(machine, bins, tracker) bind(c)
      import
      type(gyrus_tomo_machine), intent(in) :: machine
      integer(c_int), value :: bins
      type(c_ptr), intent(out) :: tracker
    end function

    subroutine gyrus_tomo_close(tracker) bind(c)
      import
      type(c_ptr), value :: tracker
    end subroutine

    integer(c_int) function gyrus_tomo_set_particles(tracker, count, xp, yp, profile) bind(c)
      import
      type(c_ptr), value :: tracker
      integer(c_int), value :: count, profile
      real(c_float), intent(in) :: xp(*), yp(*)
    end function

    integer(c_int) function gyrus_tomo_get_particles(tracker, count, xp, yp) bind(c)
      import
      type(c_ptr), value :: tracker
      integer(c_int), value :: count
      real(c_float), intent(out) :: xp(*), yp(*)
    end function

    integer(c_int) function gyrus_tomo_set_self_field(tracker, row, volts) bind(c)
      import
      type(c_ptr), value :: tracker
      integer(c_int), value :: row
      real(c_float), intent(in) :: volts(*)
    end function

    integer(c_int) function gyrus_tomo_histogram(tracker, counts) bind(c)
      import
      type(c_ptr), value :: tracker
      integer(c_int), intent(out) :: counts(*)
    end function

    integer(c_int) function gyrus_tomo_track(tracker, direction, profiles, counts) bind(c)
      import
      type(c_ptr), value :: tracker
      integer(c_int), value :: direction, profiles
      integer(c_int), intent(out), optional :: counts(*)  ! counts(bins, profiles)
    end function
  end interface
end module
