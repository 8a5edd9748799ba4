! Calls the library as TOMO would, on the PS Booster at 77 MeV with a self-field of up to 124 V.
!
!   tomo_caller compare|errors|speed PARTICLES VRF2
!
! `compare` writes x, y, dphi, denergy and selfvolt to tracks.bin after 745 turns: forward by the reference and by the
! library, then backward by both.
program tomo_caller
  use gyrus_tomo
  implicit none
  integer, parameter :: profiles = 150, dturns = 5, turns = (profiles - 1) * dturns, bins = 254, columns = 455
  real, parameter :: dEbin = 3698.2, dtbin = 3e-9, h = 1, hratio = 2, phi12 = 0.4008, q = 1, VRF1 = 2637.2
  real, parameter :: VRF1dot = 2e4, xorigin = -82.202, yat0 = 127, phiwrap = 6.2831853
  real, target :: c1(0:turns), c2(0:turns), omegarev0(0:turns), phi0(0:turns), tatturn(0:turns)
  real, target :: vself(profiles - 1, columns)
  real, allocatable :: x(:), y(:), dphi(:), denergy(:), selfvolt(:)
  real :: VRF2, VRF2dot
  integer :: n, turnnow
  character(20) :: mode, word
  external :: reference_self, gputrack_self, gputrack_message
  integer, external :: gputrack_status

  call get_command_argument(1, mode)
  call get_command_argument(2, word)
  read (word, *) n
  call get_command_argument(3, word)
  read (word, *) VRF2
  VRF2dot = 20 * VRF2
  allocate (x(n), y(n), dphi(n), denergy(n), selfvolt(n))
  call make_tables
  if (mode == 'compare') call compare
  if (mode == 'errors') call errors
  if (mode == 'speed') call speed

contains

  subroutine make_tables
    double precision, parameter :: pi = acos(-1d0), c = 299792458d0, mass = 938.27231d6
    double precision :: time, momentum, energy, beta, place
    integer :: turn, row, bin
    time = 0
    do turn = 0, turns
      momentum = (0.15722d0 + 0.795d0 * time) * 8.239d0 * c
      energy = hypot(momentum, mass)
      beta = momentum / energy
      tatturn(turn) = real(time)
      omegarev0(turn) = real(beta * c / 25)
      c1(turn) = real(2 * pi * h * ((mass / energy)**2 - 1 / 4.1d0**2) / (beta**2 * energy))
      c2(turn) = real(2 * pi * 25 * 8.239d0 * 0.795d0)
      phi0(turn) = asin(c2(turn) / (VRF1 + VRF1dot * tatturn(turn)))
      time = time + 2 * pi * 25 / (beta * c)
    end do
    vself = 0
    do row = 1, profiles - 1
      do bin = 1, bins
        place = (bin - 112 - 6 * sin(0.09d0 * row)) / (30 + 3 * cos(0.05d0 * row))
        vself(row, bin) = real(-124 * place * exp((1 - place**2) / 2))
      end do
    end do
  end subroutine

  ! A sunflower spiral that fills the image, so that some particles leave the bucket and wrap.
  subroutine make_bunch
    integer :: i
    do i = 1, n
      x(i) = real(128 + 125 * sqrt(i / dble(n)) * cos(2.399963229728653d0 * i))
      y(i) = real(127 + 125 * sqrt(i / dble(n)) * sin(2.399963229728653d0 * i))
    end do
  end subroutine

  subroutine track(tracker, direction, nrep, count)
    external :: tracker
    integer, intent(in) :: direction, nrep, count
    call tracker(direction, nrep, y, x, turnnow, count, dphi, denergy, c1, c2, dEbin, dtbin, h, hratio, omegarev0, &
                 phi0, phi12, q, tatturn, VRF1, VRF1dot, VRF2, VRF2dot, xorigin, yat0, 0, dturns, phiwrap, selfvolt, &
                 profiles - 1, columns, vself)
  end subroutine

  ! Returns particle-turns a second.
  double precision function track_all(tracker, direction)
    external :: tracker
    integer, intent(in) :: direction
    integer :: profile
    call make_bunch
    turnnow = merge(0, turns, direction > 0)
    track_all = now()
    do profile = 2, profiles
      call track(tracker, direction, dturns, n)
    end do
    track_all = dble(n) * turns / (now() - track_all)
    if (turnnow /= merge(turns, 0, direction > 0)) error stop 'tracking failed'
  end function

  ! The same with the particles resident, `stride` profiles a call, with every histogram.
  double precision function track_resident(direction, stride, counts)
    integer, intent(in) :: direction, stride
    integer, intent(out) :: counts(bins, profiles - 1)
    type(c_ptr) :: tracker
    integer :: profile
    call make_bunch
    call must(gyrus_tomo_open(gyrus_tomo_machine(profiles, dturns, columns, c_loc(c1), c_loc(c2), c_loc(omegarev0), &
              c_loc(phi0), c_loc(tatturn), c_loc(vself), dEbin, dtbin, h, hratio, phi12, q, VRF1, VRF1dot, VRF2, &
              VRF2dot, xorigin, yat0, phiwrap), bins, tracker))
    call must(gyrus_tomo_set_particles(tracker, n, x, y, merge(0, profiles - 1, direction > 0)))
    track_resident = now()
    do profile = 1, profiles - 1, stride
      call must(gyrus_tomo_track(tracker, direction, stride, counts(:, profile:)))
    end do
    track_resident = dble(n) * turns / (now() - track_resident)
    call must(gyrus_tomo_get_particles(tracker, n, x, y))
    call gyrus_tomo_close(tracker)
  end function

  subroutine must(status)
    integer, intent(in) :: status
    if (status /= 0) error stop 'the resident interface failed'
  end subroutine

  double precision function now()
    integer(8) :: ticks, rate
    call system_clock(ticks, rate)
    now = ticks / dble(rate)
  end function

  subroutine compare
    double precision :: rate
    integer :: direction, tracks, resident, counts(bins, profiles - 1)
    open (newunit=tracks, file='tracks.bin', access='stream', status='replace')
    open (newunit=resident, file='resident.bin', access='stream', status='replace')
    do direction = 1, -1, -2
      rate = track_all(reference_self, direction)
      write (tracks) x, y, dphi, denergy, selfvolt
      rate = track_all(gputrack_self, direction)
      write (tracks) x, y, dphi, denergy, selfvolt
      rate = track_resident(direction, profiles - 1, counts)
      write (resident) x, y, real(counts(:, profiles - 1))
    end do
  end subroutine

  ! Prints the status, the turn, whether the particles are as they were, and the message.
  subroutine attempt(turn, direction, nrep, count)
    integer, intent(in) :: turn, direction, nrep, count
    character(120) :: message
    real :: before(n)
    before = x
    turnnow = turn
    call track(gputrack_self, direction, nrep, count)
    call gputrack_message(message)
    print '(i0, 1x, i0, 1x, l1, 1x, a)', gputrack_status(), turnnow, all(x == before), trim(message)
  end subroutine

  subroutine errors
    call make_bunch
    call attempt(-1, 1, 5, n)
    call attempt(turns + 1, -1, 5, n)
    call attempt(turns - 2, 1, 5, n)
    call attempt(3, -1, 5, n)
    call attempt(5, 1, -1, n)
    call attempt(5, 1, 5, -1)
    call attempt(5, 1, 5, n)
  end subroutine

  subroutine speed
    integer :: counts(bins, profiles - 1), run
    double precision :: rates(4, 3)
    character(*), parameter :: names(4) = [character(36) :: 'Fortran', 'Drop-in', 'Resident, a profile a call', &
                                           'Resident, all profiles in one call']
    do run = 1, 3
      rates(:, run) = [track_all(reference_self, 1), track_all(gputrack_self, 1), track_resident(1, 1, counts), &
                       track_resident(1, profiles - 1, counts)]
    end do
    ! The median of three.
    rates(:, 1) = sum(rates, 2) - maxval(rates, 2) - minval(rates, 2)
    do run = 1, 4
      print '(3a, f9.3, a, f8.1, a)', '| ', names(run), ' | ', rates(run, 1) / 1e9, ' | ', rates(run, 1) / rates(1, 1), ' |'
    end do
  end subroutine
end program
