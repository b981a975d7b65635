package dev.hotline.binaries.demangle;

import java.util.List;
import java.util.stream.Stream;

/** Symbols, and the names that binutils 2.40 and LLVM 14 give them. */
final class KnownNames {
    record Case(String symbol, String name) {}

    /** From c++filt. */
    private static final String CXX = """
            _Z1fv => f()
            _ZN4node5StartEiPPc => node::Start(int, char**)
            _ZN4node5StartEiPPc.cold => node::Start(int, char**) [clone .cold]
            _Z1fv.constprop.0.isra.1 => f() [clone .constprop.0] [clone .isra.1]
            _ZL3foov => foo()
            _ZN12_GLOBAL__N_11fEv => (anonymous namespace)::f()
            _ZN1A1fB5cxx11Ev => A::f[abi:cxx11]()
            _ZNSt6vectorIiSaIiEED2Ev => std::vector<int, std::allocator<int> >::~vector()
            _ZNSsC1Ev => std::basic_string<char, std::char_traits<char>, std::allocator<char> >::basic_string()
            _ZNSo3putEc => std::basic_ostream<char, std::char_traits<char> >::put(char)
            _ZNKR1P1fEi => P::f(int) const &
            _ZNK1PssERKS_ => P::operator<=>(P const&) const
            _ZN1AnaEm => A::operator new[](unsigned long)
            _ZN1AltIiEEbT_ => bool A::operator< <int>(int)
            _ZNK1PcvPT_IiEEv => P::operator int*<int>() const
            _Zli3_kme => operator"" _km(long double)
            _ZDC2sa2sbE => [sa, sb]
            _Z2fpRA2_A3_iM1PKFiiREMS2_iPDoFvvE => fp(int (&) [2][3], int (P::*)(int) const &, int P::*, void (*)() noexcept)
            _Z2rfIiEPFT_cES0_ => int (*rf<int>(int))(char)
            _Z1fPA3_PFvvE => f(void (* (*) [3])())
            _Z2caIA4_cERKT_S3_ => char const (&ca<char [4]>(char const (&) [4])) [4]
            _Z1fIKiEvRKT_ => void f<int const>(int const&)
            _Z2fwIRiEvOT_ => void fw<int&>(int&)
            _Z2fwIRA2_KcEvOT_ => void fw<char const (&) [2]>(char const (&) [2])
            _Z2fwIM1PKFiiREEvOT_ => void fw<int (P::*)(int) const &>(int (P::*&&)(int) const &)
            _Z2vvDv4_fCdDunDnz => vv(float __vector(4), double _Complex, char8_t, __int128, decltype(nullptr), ...)
            _Z1fPrVKi => f(int const volatile restrict*)
            _Z1fDF16_ => f(_Float16)
            _Z1fPU3AS1i => f(int AS1*)
            _Z1fPDwiEFvvE => f(void (*)() throw(int))
            _Z2ttISt5tupleJicEEvT_IJDpT0_EEDpRKS2_ => void tt<std::tuple, int, char>(std::tuple<int, char>, int const&, char const&)
            _Z2ttISt5tupleJEEvT_IJDpT0_EEDpRKS2_ => void tt<std::tuple>(std::tuple<>)
            _Z1fI1AIiEJEEvv => void f<A<int>>()
            _Z3cntIJiiEESt5arrayIiXsZT_EEDpT_ => std::array<int, 2> cnt<int, int>(int, int)
            _Z2ntIL1C1EEiv => int nt<(C)1>()
            _Z2ntILb1EEiv => int nt<true>()
            _Z2ntILln3EEiv => int nt<-3l>()
            _Z2ntILDnEEiv => int nt<decltype(nullptr)>()
            _Z2ntILd3ff8000000000000EEiv => int nt<(double)[3ff8000000000000]>()
            _Z2ntIXadL_Z2covEEEiv => int nt<&(co())>()
            _Z2ntIXadL_ZN1P1fEiEEEiv => int nt<&P::f>()
            _Z2ntIXtl1PLi1EtlA3_cLc97EEEEEiv => int nt<P{1, char [3]{(char)97}}>()
            _Z2ntIXtl1Pdi1aLi1EEEEiv => int nt<P{.a=(1)}>()
            _Z3sumIJilEEDTfrplfp_EDpT_ => decltype (({parm#1}+...)) sum<int, long>(int, long)
            _Z4sum2IJiiEEDTfLmlLi1Efp_EDpT_ => decltype (((1)*...*{parm#1})) sum2<int, int>(int, int)
            _Z1fIiEDTqugtfp_Li1Eixfp_Li0Engfp_ET_ => decltype ((({parm#1}>(1)))?({parm#1}[0]) : (-{parm#1})) f<int>(int)
            _Z1fI1AEDTcldtfp_4sizeEET_ => decltype (({parm#1}.size)()) f<A>(A)
            _Z1fIiEDTgsnw_T_pifp_EES0_ => decltype (::new int({parm#1})) f<int>(int)
            _Z1fIiEDTsclpp_fp_ET_ => decltype (static_cast<long>(++{parm#1})) f<int>(int)
            _Z1fIiEDTplstT_szfp_ES0_ => decltype ((sizeof (int))+(sizeof {parm#1})) f<int>(int)
            _Z1fIiEDTcvT__EEv => decltype ((int)()) f<int>()
            _Z1fIiEN1AIXsr1BIT_E1vEE1tES2_ => A<B<int>::v>::t f<int>(int)
            _Z1fIiEN1AIXsr3std1BIT_EE1vEE1tES1_ => A<std::B<int>::v>::t f<int>(int)
            _ZZ4mainE1x_0 => main::x
            _ZZ4mainEs => main::string literal
            _ZN1AUt0_1fEv => A::{unnamed type#2}::f()
            _ZZ4mainENKUliE0_clEi => main::{lambda(int)#2}::operator()(int) const
            _ZZ4mainENK3$_0clEi => main::$_0::operator()(int) const
            _ZZN1P1mEPFiiEEd_NKUliE_clEi => P::m(int (*)(int))::{default arg#1}::{lambda(int)#1}::operator()(int) const
            _ZNK1xMUlvE_clEv => x::{lambda()#1}::operator()() const
            _ZZ2mkIiEDaT_ENKUlDpOT_E_clIJidEEEDaS3_ => auto mk<int>(int)::{lambda((auto:1&&)...)#1}::operator()<int, double>(int&&, double&&) const
            _ZZ4mainENKUlTyT_E_clIiEEDaS_ => auto main::{lambda<typename $T0>($T0)#1}::operator()<int>(int) const
            _ZTV1A => vtable for A
            _ZTT1A => VTT for A
            _ZTIPKc => typeinfo for char const*
            _ZTS1A => typeinfo name for A
            _ZTC1D8_1B => construction vtable for B-in-D
            _ZThn8_N1D1cEv => non-virtual thunk to D::c()
            _ZTv0_n24_N1DD1Ev => virtual thunk to D::~D()
            _ZTch0_v0_n24_N1D1cEv => covariant return thunk to D::c()
            _ZGVZ4mainE1s => guard variable for main::s
            _ZTH2tl => TLS init function for tl
            _ZTW2tl => TLS wrapper function for tl
            _ZGTt1fv => transaction clone for f()
            _ZTAXtl1PLi1EEE => template parameter object for P{1}
            """;

    /** From llvm-cxxfilt, where c++filt gives up or is wrong. */
    private static final String CXX_BY_LLVM = """
            _ZGR2tr_ => reference temporary for tr
            _ZN1DCI11BEi => D::D(int)
            _ZN2D3CI12B3IiEET_ => D3::D3(int)
            _Z1fIJEiEvv => void f<int>()
            """;

    /** From c++filt, less the hash. */
    private static final String RUST_LEGACY = """
            _ZN4core3num21_$LT$impl$u20$u32$GT$3pow17h5e7b5842e93bc1fbE => core::num::<impl u32>::pow
            _ZN1r4main28_$u7b$$u7b$closure$u7d$$u7d$17h7ec9a52b59619294E => r::main::{{closure}}
            _ZN42_$LT$$RF$T$u20$as$u20$core..fmt..Debug$GT$3fmt17h51f0411d2abf1ffdE => <&T as core::fmt::Debug>::fmt
            _ZN49_$LT$$LP$T$C$$RP$$u20$as$u20$core..fmt..Debug$GT$3fmt17h33909f98c73ab9a3E => <(T,) as core::fmt::Debug>::fmt
            """;

    /** From llvm-cxxfilt. */
    private static final String RUST_V0 = """
            _RINvCs6GmmlP4bgsG_1r2idDG_INtNtNtCsgEmfK2I1SDS_4core3ops8function2FnTRL0_hEEp6OutputhNtNtBv_6marker4SendEL_EB2_ => r::id::<dyn for<'a> core::ops::function::Fn<(&'a u8,), Output = u8> + core::marker::Send>
            _RINvCs6GmmlP4bgsG_1r2idDNtNtNtNtCsgEmfK2I1SDS_4core4iter6traits8iterator8Iteratorp4ItemhEL_EB2_ => r::id::<dyn core::iter::traits::iterator::Iterator<Item = u8>>
            _RINvCs6GmmlP4bgsG_1r2idFG0_UKCRL1_hQL0_Ahj3_ERL1_eEB2_ => r::id::<for<'a, 'b> unsafe extern "C" fn(&'a u8, &'b mut [u8; 3]) -> &'a str>
            _RINvCs6GmmlP4bgsG_1r2idFK6systemPuOSnEzEB2_ => r::id::<extern "system" fn(*const (), *mut [i128]) -> !>
            _RINvCs6GmmlP4bgsG_1r2idFK8C_unwindEuEB2_ => r::id::<extern "C-unwind" fn()>
            _RINvCs6GmmlP4bgsG_1ru18gdel__jua9136lcs6aKj3_Kb0_Kc78_Kl4_EB2_ => r::gödel_函数::<3, false, 'x', 4>
            _RINvCs6GmmlP4bgsG_1ru18gdel__jua9136lcs6aKj3_Kb1_Kca_Kln4_EB2_ => r::gödel_函数::<3, true, '\\n', -4>
            _RNvC1a1f => a::f
            _RNCNvC1a1fs_0 => a::f::{closure#1}
            _RNSNvC1a1f6vtable => a::f::{shim:vtable#0}
            _RNvMC1aNtB2_1S3new => <a::S>::new
            _RNvXC1aNtB2_1SNtB2_1T1f => <a::S as a::T>::f
            _RNvYhNtC1a1T1f => <u8 as a::T>::f
            _RINvC1a1fThETEpKpE => a::f::<(u8,), (), _, _>
            """;

    private KnownNames() {}

    static List<Case> all() {
        return Stream.of(CXX, CXX_BY_LLVM, RUST_LEGACY, RUST_V0)
                .flatMap(String::lines)
                .map(line -> line.split(" => ", 2))
                .map(sides -> new Case(sides[0], sides[1]))
                .toList();
    }
}
